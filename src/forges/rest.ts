import * as z from "zod/mini";
import { ForgeError } from "../core/forge-error.ts";
import type { IssueRef } from "../core/issue.ts";

export type Shape<Value> = z.ZodMiniType<Value>;

/** A forge's REST API. Paths begin at its root, and are already escaped. */
export interface Rest {
  get<Value>(path: string, shape: Shape<Value>): Promise<Value>;
  list<Value>(path: string, shape: Shape<Value>): Promise<Value[]>;
  write<Value>(method: "POST" | "PATCH" | "PUT", path: string, body: object, shape: Shape<Value>): Promise<Value>;
}

export const MOST_PAGES = 100;

export const tooManyPages = (what: string): ForgeError =>
  new ForgeError("refused", `${what} has more than ${MOST_PAGES} pages.`);

/** A field that may be missing or have changed its type without spoiling the rest. */
export function maybe<Value>(shape: Shape<Value>): Shape<Value | undefined> {
  return z.catch(z.optional(shape), undefined);
}

export function decode<Value>(shape: Shape<Value>, data: unknown, isWrite = false): Value {
  const result = z.safeParse(shape, data);
  if (result.success) return result.data;
  const where = result.error.issues[0]?.path.join(".") || "its top";
  throw new ForgeError(isWrite ? "outcome-unknown" : "outage", `The forge's reply makes no sense at ${where}.`);
}

export const isRepoName = (repo: string): boolean => /^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/.test(repo);

/** Names come from issue bodies, and must not lead to another path. */
export function repoPath(repo: string): string {
  if (!isRepoName(repo)) throw new ForgeError("not-found", `${JSON.stringify(repo)} is not a repository's name.`);
  return `/repos/${repo}`;
}

export const issuePath = (ref: IssueRef): string => `${repoPath(ref.repo)}/issues/${ref.number}`;

export function splitRepo(repo: string): { owner: string; name: string } {
  const [owner = "", name = ""] = repo.split("/");
  return { owner, name };
}
