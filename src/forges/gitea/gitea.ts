import * as z from "zod/mini";
import type { ForgeAddress, PullRequest, PullRequestState, Unavailable } from "../../core/forge.ts";
import { asUnavailable } from "../../core/forge-error.ts";
import { notRead } from "../checks.ts";
import type { Forge } from "../forge.ts";
import { capped, nativeList, sharedIssues } from "../issues.ts";
import type { Clock } from "../rate-limit.ts";
import { decode, maybe, repoPath, splitRepo } from "../rest.ts";
import * as shapes from "../shapes.ts";
import type { Transport } from "../transport.ts";
import { branch, checksOf } from "./checks.ts";
import { closingCommit } from "./closing.ts";
import { merger } from "./merge.ts";
import { giteaRest } from "./rest.ts";
import { reviewCount, reviewThreads } from "./reviews.ts";

/** On Gitea a draft is a title with this prefix. Callers never see it. */
const DRAFT = /^(WIP:|\[WIP\])\s*/i;
const pullRequest = shapes.mapped(shapes.pullRequest, (raw) => ({ ...raw, title: raw.title.replace(DRAFT, "") }));

const lacks = (what: string): Unavailable => ({ unavailable: `Gitea's API has no ${what}.` });

export function giteaForge({ url, repo }: ForgeAddress, transport: Transport, clock: Clock): Forge {
  const rest = giteaRest(url, transport);
  const path = repoPath(repo);
  const read = (number: number): Promise<PullRequest> => rest.get(`${path}/pulls/${number}`, pullRequest);
  const edit = (number: number, change: object): Promise<PullRequest> =>
    rest.write("PATCH", `${path}/pulls/${number}`, change, pullRequest);

  async function stateOf(number: number): Promise<PullRequestState> {
    const raw = await rest.get(`${path}/pulls/${number}`, z.unknown());
    const found = decode(pullRequest, raw);
    return {
      ...found,
      // A draft, and one that is being looked at again, read the same as a conflict.
      mergeable: decode(z.object({ mergeable: maybe(z.boolean()) }), raw).mergeable ? "yes" : "unknown",
      checks:
        found.state === "open" ? await checksOf(rest, path, found.head.commit, found.base) : notRead(found.head.commit),
      queue: lacks("merge queue"),
      autoMerge: lacks("way to read auto-merge"),
      reviewCount: await reviewCount(rest, path, number),
    };
  }

  return {
    kind: "gitea",
    ...sharedIssues(rest, repo),
    subIssues: async () => ({ state: "unread", why: lacks("sub-issues").unavailable }),
    blockedBy: (ref) => nativeList(rest, ref, "dependencies"),
    closingCommit: (ref) => closingCommit(rest, ref).then((commit) => ({ commit }), asUnavailable),

    async findPullRequests(wanted) {
      // Gitea ignores a filter by head, and its lookup by base and head would miss a duplicate.
      const all = await rest.list(`${path}/pulls?state=all&sort=oldest`, pullRequest);
      return all.filter(
        ({ head }) => head.branch === wanted.branch && head.repo === (wanted.repo ?? repo).toLowerCase(),
      );
    },
    createPullRequest({ title, body, base, head }) {
      const label = head.repo && head.repo !== repo ? `${splitRepo(head.repo).owner}:${head.branch}` : head.branch;
      const draft = { title: `WIP: ${title}`, body: capped(body), base, head: label };
      return rest.write("POST", `${path}/pulls`, draft, pullRequest);
    },
    pullRequest: read,
    async updatePullRequest(number, { title, body, base }) {
      const staysDraft = title !== undefined && (await read(number)).isDraft;
      return edit(number, { title: staysDraft ? `WIP: ${title}` : title, body: body && capped(body), base });
    },
    reopenPullRequest: (number) => edit(number, { state: "open" }),
    async pullRequestStates(numbers) {
      const states = new Map<number, PullRequestState | Unavailable>();
      for (const number of numbers) states.set(number, await stateOf(number).catch(asUnavailable));
      return states;
    },

    async branchChecks(name) {
      const { commit } = await rest.get(`${path}/branches/${encodeURIComponent(name)}`, branch);
      return checksOf(rest, path, commit.id, name);
    },
    jobLog: async () => lacks("link from a status to a job's log"),
    rerunJob: async () => lacks("way to run a job again"),

    reviewThreads: (number) => reviewThreads(rest, path, number),
    reply: async () => lacks("replies to review comments"),

    async markReady(number) {
      const { isDraft, title } = await read(number);
      if (isDraft) await edit(number, { title });
    },
    merge: merger(rest, path, clock),
    enqueue: async () => lacks("merge queue"),

    boardItems: async () => lacks("boards"),
    boardStatuses: async () => lacks("boards"),
    setBoardStatus: async () => lacks("boards"),
  };
}
