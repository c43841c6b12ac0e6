import type { ForgeTest } from "../support/forge/scenario.ts";
import { adoptionScenarios } from "./delivery/adoption.ts";
import { followingScenarios } from "./delivery/following.ts";
import { mismatchesScenarios } from "./delivery/mismatches.ts";
import { publishingScenarios } from "./delivery/publishing.ts";

/** Delivery, on either forge. */
export function deliveryScenarios(test: ForgeTest) {
  publishingScenarios(test);
  mismatchesScenarios(test);
  adoptionScenarios(test);
  followingScenarios(test);
}
