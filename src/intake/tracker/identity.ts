import { createHash } from "node:crypto";
import type { IssueRef } from "../../core/issue.ts";
import { nameOf } from "../../core/issue.ts";
import type { IssueWork } from "../../core/work.ts";
import { slug } from "../ids.ts";
import { distinct } from "./refs.ts";

/** The same whether a tracker, a list or a board named the set, and after its issues close. */
export function identityOf({ repo, members }: Pick<IssueWork, "repo" | "members">): string {
  const names = distinct(members).map((ref) => nameOf(ref, repo));
  return `${repo}:${names.join(",")}`;
}

/** It depends on neither the title nor the other members. The digest tells `a/b-c` from `a-b/c`. */
export function taskIdOf({ repo, number }: IssueRef, home: string): string {
  return repo === home ? `issue-${number}` : `${slug(repo)}-${digest(repo).slice(0, 6)}-${number}`;
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
