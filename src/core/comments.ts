import type { Failure } from "./cause.ts";
import type { ReviewThread } from "./forge.ts";
import { clip, listOf, oneLine, plural } from "./text.ts";

/** What people have said in their reviews of a pull request. */
export interface Comments {
  /** The forge's count when the threads were last read. */
  count: number;
  /** Not yet given to a worker. */
  offered: Remark[];
  /** Given to a worker, whose result is still to be told. `from` is the head that they were about. */
  answering: { from: string; threads: { id: string; last: string }[] } | null;
  /** The ids of the comments that a worker has had. */
  handled: string[];
}

/** The new comments of one thread. */
export interface Remark extends Pick<ReviewThread, "id" | "path" | "line"> {
  comments: { id: string; author: string; body: string }[];
}

export const NO_COMMENTS: Comments = { count: 0, offered: [], answering: null, handled: [] };

const LIMITS = { threads: 50, comments: 10, body: 4000 };
const REPLY = "<!-- towline:reply";

/** Only people who may write to the repository are listened to, since anyone can comment on a public one. */
export function remarksIn(threads: readonly ReviewThread[], handled: readonly string[]): Remark[] {
  const remarks = threads.flatMap(({ id, path, line, isResolved, comments }) => {
    const heard = comments
      .filter((each) => each.authorCanWrite === true && !each.body.startsWith(REPLY) && !handled.includes(each.id))
      .slice(0, LIMITS.comments)
      .map(({ id, author, body }) => ({ id, author, body: clip(body, LIMITS.body, " [Cut.]") }));
    return isResolved || heard.length === 0 ? [] : { id, path, line, comments: heard };
  });
  return remarks.slice(0, LIMITS.threads);
}

export function describeRemarks(remarks: readonly Remark[]): string {
  const comments = remarks.flatMap((remark) => remark.comments);
  const authors = oneLine(listOf([...new Set(comments.map(({ author }) => author))]), 200);
  return `${plural(comments.length, "review comment")} by ${authors}`;
}

export function remarksFailure(remarks: readonly Remark[]): Failure {
  const threads = remarks.map(({ path, line, comments }) =>
    [
      `--- ${path ? `${path}${line ? `:${line}` : ""}` : "On the whole change"}`,
      ...comments.map(({ author, body }) => `${author}: ${body}`),
    ].join("\n"),
  );
  return { kind: "comments", command: "", problem: describeRemarks(remarks), excerpt: threads.join("\n\n"), log: null };
}

/** The comments once those on offer have gone to a worker. The count is forgotten, since some may have been cut. */
export function handedOver({ offered, handled, answering }: Comments, head: string): Comments {
  const threads = offered.map(({ id, comments }) => ({ id, last: comments.at(-1)?.id ?? "" }));
  return {
    count: -1,
    offered: [],
    answering: { from: head, threads: [...(answering?.threads ?? []), ...threads] },
    handled: [...handled, ...offered.flatMap(({ comments }) => comments.map(({ id }) => id))],
  };
}

/** What a reply to the comment begins with, so that it is written once and never taken for a person's. */
export function replyMark(comment: string): string {
  return `${REPLY} ${encodeURIComponent(comment)} -->`;
}

export function replyText(from: string, head: string): string {
  const what = from === head ? "read the review, and changed nothing" : `has worked on the review, in ${head}`;
  return `*Automated reply from Towline:* an agent ${what}.`;
}
