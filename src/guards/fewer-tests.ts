import type { Contract } from "../core/definition.ts";
import type { GuardFinding } from "../core/evidence.ts";
import { redact } from "../core/secrets.ts";
import { grouped, oneLine, plural } from "../core/text.ts";
import type { ChangeSource } from "./change.ts";
import { folderOf } from "./paths.ts";
import { reviewChange } from "./review.ts";

/** A drop is excused as far as tests were merged into others, or went because the contract asks for it. */
export async function fewerTests(
  source: ChangeSource,
  contract: Contract,
  command: string,
  onParent: number,
  onHead: number,
): Promise<GuardFinding | undefined> {
  if (onHead >= onParent) return undefined;
  const { allowance, isOpenEnded, dataLosses, removals, loosenedAsAsked } = await reviewChange(source, contract);
  const { asked, unasked } = dataLosses();
  // A table, a filter or an entry of data may stand for any number of tests. None excuses cases that went unasked.
  const isUncounted = loosenedAsAsked || asked > 0 || (allowance === 0 && removals.reshapesTests);
  const isUnbounded = unasked === 0 && (isOpenEnded || (isUncounted && onHead > 0));
  const isExplained = isUnbounded || onParent - onHead <= allowance + asked + emptiedGoFolders(source);
  if (isExplained && (onHead > 0 || removals.any)) return undefined;
  const check = oneLine(redact(command, []), 100);
  const message = `"${check}" executed ${plural(onHead, "test")}, and ${grouped(onParent)} on the parent`;
  return { kind: "tests-fewer", path: null, message };
}

/** Plain `go test` is counted by package, and tests may have moved into a package that already had some. */
function emptiedGoFolders({ files }: ChangeSource): number {
  const deleted = files.filter(({ path, status }) => status === "deleted" && path.endsWith("_test.go"));
  return new Set(deleted.map(({ path }) => folderOf(path))).size;
}
