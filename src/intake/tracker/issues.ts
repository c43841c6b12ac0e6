import { TowlineError } from "../../core/errors.ts";
import type { Issue, IssueReader, IssueRef } from "../../core/issue.ts";
import { keyOf } from "../../core/issue.ts";
import { oneLine, withoutStop } from "../../core/text.ts";
import type { Unread } from "../../core/work.ts";
import { type Body, readBody } from "./body/lines.ts";
import { MAX_EVIDENCE_LENGTH } from "./limits.ts";
import type { Repository } from "./refs.ts";

type Reading = Issue | { unreadable: string };

/** The forge, for one reading of the work. It remembers what it has read, and what it could not. */
export class Issues {
  readonly unread: Unread[] = [];
  private readonly known = new Map<string, Reading>();

  constructor(
    readonly reader: IssueReader,
    readonly repository: Repository,
  ) {}

  async read(ref: IssueRef): Promise<Reading> {
    const found = this.peek(ref) ?? (await this.reader.issue({ repo: ref.repo, number: ref.number }));
    this.known.set(keyOf(ref), found);
    if (!("unreadable" in found)) this.known.set(keyOf(found), found);
    return found;
  }

  /** An issue that was transferred is found under both of its names. */
  peek(ref: IssueRef): Reading | undefined {
    return this.known.get(keyOf(ref));
  }

  /** Like `peek`, but one that could not be read is undefined too. */
  readable(ref: IssueRef): Issue | undefined {
    const found = this.peek(ref);
    return found && !("unreadable" in found) ? found : undefined;
  }

  /** `remedy` is the way out when the issue is not meant to be there. */
  async require(ref: IssueRef, remedy: string): Promise<Issue> {
    const found = await this.read(ref);
    if (!("unreadable" in found)) return found;
    const why = withoutStop(oneLine(found.unreadable, MAX_EVIDENCE_LENGTH));
    const message = `Cannot read ${keyOf(ref)}: ${why}. Use a token that can read it, or ${remedy}.`;
    throw new TowlineError("not_found", message, "towline doctor");
  }

  /** A list that cannot be read is recorded as unread, and the body has to do. */
  async native(ref: IssueRef, list: Unread["list"]): Promise<Issue[]> {
    const { repo, number } = ref;
    const found = await this.reader[list === "sub-issues" ? "subIssues" : "blockedBy"]({ repo, number });
    if (found.state === "unread") {
      this.unread.push({ ref: { repo, number }, list, why: oneLine(found.why, MAX_EVIDENCE_LENGTH) });
      return [];
    }
    for (const issue of found.issues) this.known.set(keyOf(issue), issue);
    return found.issues;
  }

  /** Half a body could hide a dependency, so one that is too much to parse refuses the run. */
  body(issue: Issue): Body {
    const body = readBody(issue.body, this.repository);
    if (!("problem" in body)) return body;
    throw new TowlineError("bad_plan", `The body of ${keyOf(issue)} ${body.problem}. Move part of it to a comment.`);
  }
}
