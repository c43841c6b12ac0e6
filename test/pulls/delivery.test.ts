import { describe } from "vitest";
import { standInTest } from "../support/forge/scenario.ts";
import { deliveryScenarios } from "./delivery.ts";

describe.concurrent("on the stand-in", () => deliveryScenarios(standInTest));
