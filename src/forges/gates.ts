import { isUnavailable } from "../core/forge-error.ts";
import type { GateSight } from "../core/gate.ts";
import type { IssueRef } from "../core/issue.ts";
import type { Forge } from "./forge.ts";

/** What has become of a gate's issue or pull request. `isInBase` asks git, since a forge's word for it is no proof. */
export async function sightOf(
  forge: Forge,
  ref: IssueRef,
  isInBase: (commit: string) => Promise<boolean>,
): Promise<GateSight> {
  const issue = await forge.issue(ref);
  if ("unreadable" in issue) return { state: "unreadable", why: issue.unreadable };
  if (issue.state === "open") return { state: "open" };
  const closer = await forge.closingCommit(issue);
  if (isUnavailable(closer)) return { state: "unreadable", why: closer.unavailable };
  const { commit } = closer;
  if (commit === null || !/^[0-9a-f]{40,64}$/.test(commit)) return { state: "closed" };
  return { state: (await isInBase(commit)) ? "in-base" : "merged", commit };
}
