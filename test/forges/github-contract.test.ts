import { forgeContract } from "./contract.ts";
import { test } from "./github-rig.ts";

forgeContract(test);
