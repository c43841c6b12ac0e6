import type { Contract } from "../core/definition.ts";
import type { ChangeSource, GuardFinding } from "./change.ts";

export async function inspectChange(_source: ChangeSource, _contract: Contract): Promise<GuardFinding[]> {
  return [];
}
