import * as z from "zod/mini";
import type { Checks, PullRequestState, Unavailable } from "../../core/forge.ts";
import { asUnavailable } from "../../core/forge-error.ts";
import { notRead } from "../checks.ts";
import { decode, maybe } from "../rest.ts";
import { text } from "../shapes.ts";
import { checkedCommit, checksOf, requiredChecks, rollup } from "./checks.ts";
import { type Client, inRepository } from "./client.ts";

/** With four connections each, this many cost one point, and stay clear of GitHub's ten seconds. */
const BATCH = 25;

const FRAGMENT = `fragment State on PullRequest {
  number url title body state isDraft mergeable
  headRefName headRefOid headRepository { nameWithOwner } baseRefName mergeCommit { oid }
  isMergeQueueEnabled mergeQueueEntry { state } autoMergeRequest { enabledAt }
  reviews(last: 1, states: [COMMENTED, APPROVED, CHANGES_REQUESTED, DISMISSED]) { totalCount }
  timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
    nodes { ... on RemovedFromMergeQueueEvent { reason } }
  }
  commits(last: 1) { nodes { commit { ${rollup()} } } }
}`;

const STATES = { OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const;
const MERGEABLE: Record<string, PullRequestState["mergeable"]> = { MERGEABLE: "yes", CONFLICTING: "conflict" };

const state = z.object({
  number: z.number(),
  url: text,
  title: text,
  body: text,
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
  isDraft: z.boolean(),
  mergeable: text,
  headRefName: z.string(),
  headRefOid: z.string(),
  headRepository: maybe(z.object({ nameWithOwner: z.string() })),
  baseRefName: z.string(),
  mergeCommit: maybe(z.object({ oid: z.string() })),
  isMergeQueueEnabled: z.boolean(),
  mergeQueueEntry: maybe(z.object({ state: text })),
  autoMergeRequest: maybe(z.object({})),
  reviews: maybe(z.object({ totalCount: z.number() })),
  timelineItems: maybe(z.object({ nodes: z.array(z.object({ reason: text })) })),
  commits: maybe(z.object({ nodes: z.array(z.object({ commit: checkedCommit })) })),
});

export async function pullRequestStates(
  client: Client,
  numbers: readonly number[],
): Promise<Map<number, PullRequestState | Unavailable>> {
  const states = new Map<number, PullRequestState | Unavailable>();
  const requiredOn = new Map<string, string[] | Unavailable>();

  async function checks(raw: z.infer<typeof state>): Promise<Checks> {
    if (raw.state !== "OPEN") return notRead(raw.headRefOid);
    const required = requiredOn.get(raw.baseRefName) ?? (await requiredChecks(client, raw.baseRefName));
    requiredOn.set(raw.baseRefName, required);
    const known = raw.commits ? required : { unavailable: "GitHub's list of checks makes no sense." };
    return checksOf(client, raw.headRefOid, raw.commits?.nodes[0]?.commit, known);
  }

  for (let start = 0; start < numbers.length; start += BATCH) {
    const batch = numbers.slice(start, start + BATCH);
    const fields = batch.map((number) => `pr${number}: pullRequest(number: ${number}) { ...State }`);
    const { data, faults } = await client.graphql.partial(
      `${inRepository(fields.join(" "))} ${FRAGMENT}`,
      client.names,
    );
    const general = faults.find(({ path = [] }) => path.length < 2);
    if (general) throw client.graphql.failure(general);
    const { repository } = decode(z.object({ repository: z.record(z.string(), z.unknown()) }), data);
    for (const number of batch) {
      const own = faults.filter(({ path }) => path?.[1] === `pr${number}`);
      // A token may be allowed the pull request and not its checks.
      const fault = own.find(({ path }) => !path?.includes("statusCheckRollup"));
      if (fault) {
        states.set(number, asUnavailable(client.graphql.failure(fault)));
        continue;
      }
      const raw = decode(state, repository[`pr${number}`]);
      const why = own[0] && client.graphql.failure(own[0]).message;
      states.set(number, stateOf(raw, why ? { state: "unreadable", commit: raw.headRefOid, why } : await checks(raw)));
    }
  }
  return states;
}

function stateOf(raw: z.infer<typeof state>, checks: Checks): PullRequestState {
  const repo = raw.headRepository?.nameWithOwner.toLowerCase() ?? null;
  const lastRemoval = raw.timelineItems?.nodes[0]?.reason ?? null;
  return {
    number: raw.number,
    url: raw.url,
    title: raw.title,
    body: raw.body,
    state: STATES[raw.state],
    isDraft: raw.isDraft,
    head: { repo, branch: raw.headRefName, commit: raw.headRefOid },
    base: raw.baseRefName,
    mergedCommit: raw.mergeCommit?.oid ?? null,
    mergeable: MERGEABLE[raw.mergeable] ?? "unknown",
    checks,
    queue: raw.isMergeQueueEnabled
      ? { isQueued: raw.mergeQueueEntry !== undefined, state: raw.mergeQueueEntry?.state ?? null, lastRemoval }
      : null,
    autoMerge: raw.autoMergeRequest !== undefined,
    reviewCount: raw.reviews?.totalCount ?? 0,
  };
}
