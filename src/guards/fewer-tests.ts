import type { Contract } from "../core/definition.ts";
import type { ChangeSource, GuardFinding } from "./change.ts";

export async function fewerTests(
  _source: ChangeSource,
  _contract: Contract,
  command: string,
  onParent: number,
  onHead: number,
): Promise<GuardFinding | undefined> {
  if (onHead >= onParent) return undefined;
  return { kind: "tests-fewer", path: null, message: `${command} executed ${onHead} tests, and ${onParent} before` };
}
