import * as z from "zod/mini";
import type { Check, Checks, Unavailable } from "../../core/forge.ts";
import { asUnavailable, isUnavailable } from "../../core/forge-error.ts";
import { summarise } from "../checks.ts";
import { maybe } from "../rest.ts";
import { text } from "../shapes.ts";
import { type Client, inRepository } from "./client.ts";
import { allPages, PAGE_INFO, type Page, pageOf } from "./graphql.ts";

export const rollup = (after = "null"): string => `oid statusCheckRollup { contexts(first: 100, after: ${after}) {
  ${PAGE_INFO}
  nodes {
    ... on StatusContext { context state targetUrl description }
    ... on CheckRun {
      name conclusion detailsUrl title databaseId checkSuite { workflowRun { event workflow { name } } }
    }
  }
} }`;

const context = z.object({
  context: text,
  state: text,
  targetUrl: text,
  description: text,
  name: text,
  conclusion: text,
  detailsUrl: text,
  title: text,
  databaseId: maybe(z.number()),
  checkSuite: maybe(z.object({ workflowRun: z.object({ event: text, workflow: z.object({ name: text }) }) })),
});
type Context = z.infer<typeof context>;

export const checkedCommit = z.object({
  oid: z.string(),
  statusCheckRollup: z.nullable(z.object({ contexts: pageOf(context) })),
});
type CheckedCommit = z.infer<typeof checkedCommit>;
const commitReply = z.object({ repository: z.object({ object: checkedCommit }) });

const NO_CONTEXTS: Page<Context> = { nodes: [], pageInfo: { hasNextPage: false, endCursor: "" } };

function stateOf(outcome: string): Check["state"] {
  if (["", "PENDING", "EXPECTED"].includes(outcome)) return "pending";
  if (["SUCCESS", "NEUTRAL", "SKIPPED"].includes(outcome)) return "passed";
  return ["CANCELLED", "STARTUP_FAILURE", "STALE"].includes(outcome) ? "cancelled" : "failed";
}

/** A job that was run again is listed twice, and only its newest run counts. */
function newest(contexts: Context[]): Check[] {
  const checks = new Map<string, Check>();
  for (const raw of contexts.toSorted((a, b) => (a.databaseId ?? 0) - (b.databaseId ?? 0)))
    checks.set(JSON.stringify([raw.context, raw.name, raw.checkSuite]), {
      name: raw.name || raw.context,
      state: stateOf(raw.conclusion || raw.state),
      url: raw.detailsUrl || raw.targetUrl || null,
      summary: raw.title || raw.description,
      job: raw.checkSuite ? (raw.databaseId ?? null) : null,
    });
  return [...checks.values()];
}

/** Just after a push, `commit` can still be the previous head, whose results say nothing. */
export async function checksOf(
  { graphql, names }: Client,
  head: string,
  commit: CheckedCommit | undefined,
  required: string[] | Unavailable,
): Promise<Checks> {
  if (isUnavailable(required)) return { state: "unreadable", commit: head, why: required.unavailable };
  if (commit?.oid !== head) return summarise(head, [], required);
  const query = inRepository(
    `object(oid: $head) { ... on Commit { ${rollup("$after")} } }`,
    "$head: GitObjectID, $after: String",
  );
  const contexts = await allPages(async (after) => {
    const { repository } = await graphql.run(query, { ...names, head, after }, commitReply);
    return repository.object.statusCheckRollup?.contexts ?? NO_CONTEXTS;
  }, commit.statusCheckRollup?.contexts ?? NO_CONTEXTS);
  return summarise(head, newest(contexts), required);
}

const requiredByProtection = z.object({ required_status_checks: z.object({ contexts: z.array(z.string()) }) });
const requiredByRule = z.object({ required_status_checks: z.array(z.object({ context: z.string() })) });

const REQUIRED_KEPT_FOR = 600_000;

/** In a stack every pull request has a base of its own, and each base takes two requests. */
export async function requiredChecks(client: Client, branch: string): Promise<string[] | Unavailable> {
  const now = client.clock.now();
  const known = client.required.get(branch);
  if (known && now - known.readAt < REQUIRED_KEPT_FOR) return known.names;
  const names = await readRequired(client, branch);
  if (!isUnavailable(names)) client.required.set(branch, { names, readAt: now });
  return names;
}

/** Branch protection and rulesets each have their own list. */
async function readRequired({ rest, path }: Client, branch: string): Promise<string[] | Unavailable> {
  const name = encodeURIComponent(branch);
  const shape = z.object({ protection: maybe(requiredByProtection) });
  const found = await rest.get(`${path}/branches/${name}`, shape).catch(asUnavailable);
  if (isUnavailable(found)) return found;
  const rules = await rest
    .list(`${path}/rules/branches/${name}`, z.object({ parameters: maybe(requiredByRule) }))
    .catch(asUnavailable);
  // Whoever may read the branch may read its rules, so a refusal means a server or plan without rulesets.
  const ruled = isUnavailable(rules) ? [] : rules.flatMap((rule) => rule.parameters?.required_status_checks ?? []);
  const classic = found.protection?.required_status_checks.contexts ?? [];
  return [...new Set([...classic, ...ruled.map((check) => check.context)])];
}

export async function branchChecks(client: Client, branch: string): Promise<Checks> {
  const { commit } = await client.rest.get(
    `${client.path}/branches/${encodeURIComponent(branch)}`,
    z.object({ commit: z.object({ sha: z.string() }) }),
  );
  const query = inRepository(`object(oid: $head) { ... on Commit { ${rollup()} } }`, "$head: GitObjectID");
  const read = await client.graphql.run(query, { ...client.names, head: commit.sha }, commitReply).catch(asUnavailable);
  if (isUnavailable(read)) return { state: "unreadable", commit: commit.sha, why: read.unavailable };
  return checksOf(client, commit.sha, read.repository.object, await requiredChecks(client, branch));
}
