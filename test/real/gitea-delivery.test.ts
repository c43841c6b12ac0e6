import { describe } from "vitest";
import { deliveryScenarios } from "../pulls/delivery.ts";
import { canRunGitea, giteaTest } from "./support/gitea.ts";

describe.runIf(canRunGitea())("on Gitea", () => deliveryScenarios(giteaTest()));
