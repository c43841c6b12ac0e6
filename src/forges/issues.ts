import { asUnavailable, ForgeError, isUnavailable } from "../core/forge-error.ts";
import type { Issue, IssueComment, IssueRef, NativeList } from "../core/issue.ts";
import type { Forge } from "./forge.ts";
import { issuePath, type Rest, repoPath, type Shape } from "./rest.ts";
import * as shapes from "./shapes.ts";

const LONGEST_NOTE = 60_000;
const CUT = "\n\n*Cut here. `towline task show` has the rest.*";

type Shared = Pick<Forge, "repository" | "issue" | "comments" | "findNote" | "writeNote">;

/** What is the same on every forge. */
export function sharedIssues(rest: Rest, repo: string): Shared {
  let login: string | undefined;
  const comments = async (ref: IssueRef): Promise<IssueComment[]> =>
    rest.list(`${issuePath(ref)}/comments`, shapes.comment);

  /** An app's token has no user. Its comments are a bot's. */
  async function isOwn({ author }: IssueComment): Promise<boolean> {
    const viewer = login === undefined ? await rest.get("/user", shapes.user).catch(asUnavailable) : { login };
    if (isUnavailable(viewer)) {
      if (viewer.unavailable.includes("by integration")) return author.endsWith("[bot]");
      // A guess would write a second note.
      throw new ForgeError("credentials", `The token must be able to read its own user. ${viewer.unavailable}`);
    }
    login = viewer.login;
    return author === login;
  }

  async function findNote(ref: IssueRef, marker: string): Promise<IssueComment | null> {
    for (const comment of await comments(ref))
      if (comment.body.startsWith(hidden(marker)) && (await isOwn(comment))) return comment;
    return null;
  }

  return {
    repository: () => rest.get(repoPath(repo), shapes.repository),
    async issue(ref): Promise<Issue | { unreadable: string }> {
      try {
        return await rest.get(issuePath(ref), shapes.issue);
      } catch (error) {
        return { unreadable: asUnavailable(error).unavailable };
      }
    },
    comments,
    findNote,
    async writeNote(ref, marker, text) {
      const body = capped(`${hidden(marker)}\n${text}`);
      const note = await findNote(ref, marker);
      if (!note) return rest.write("POST", `${issuePath(ref)}/comments`, { body }, shapes.comment);
      if (note.body === body) return note;
      return rest.write("PATCH", `${repoPath(ref.repo)}/issues/comments/${note.id}`, { body }, shapes.comment);
    },
  };
}

const hidden = (marker: string): string => `<!-- towline:${encodeURIComponent(marker)} -->`;

export function capped(body: string): string {
  if (Buffer.byteLength(body) <= LONGEST_NOTE) return body;
  const kept = Buffer.from(body).subarray(0, LONGEST_NOTE - CUT.length);
  // As a stream, the decoder holds back a character that was cut in two.
  return new TextDecoder().decode(kept, { stream: true }) + CUT;
}

/** `countOf` gives the forge's own total, since a list leaves out what the token may not see. */
export async function nativeList(
  rest: Rest,
  ref: IssueRef,
  name: string,
  countOf?: Shape<number | undefined>,
): Promise<NativeList> {
  try {
    const issues = await rest.list(`${issuePath(ref)}/${name}`, shapes.issue);
    // Gitea lists a blank in place of such an issue.
    if (issues.some(({ number }) => number === 0)) return { state: "unread", why: "The forge hides a linked issue." };
    const total = (countOf && (await rest.get(issuePath(ref), countOf))) ?? 0;
    if (issues.length >= total) return { state: "read", issues };
    return { state: "unread", why: `The forge counts ${total} and shows ${issues.length}.` };
  } catch (error) {
    return { state: "unread", why: asUnavailable(error).unavailable };
  }
}
