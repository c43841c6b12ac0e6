import type { ToolServer } from "../agents/driver.ts";
import { REVIEW_SCHEMA, readReview } from "../core/review.ts";
import { discardOutput } from "../git/pool.ts";
import { LAUNCH_MARKER } from "../system/process-tree.ts";
import { scriptOf } from "../system/programs.ts";
import type { Host } from "./host.ts";
import type { ReviewWork, SeatWork } from "./protocol.ts";
import { takeTurn } from "./turn.ts";
import { enterPooled } from "./workplace.ts";

/** Before any text is clipped, which could leave half a secret that no longer matches. */
function redacted(host: Host, answer: unknown): unknown {
  if (answer === undefined) return undefined;
  return JSON.parse(JSON.stringify(answer), (_key: string, value: unknown) =>
    typeof value === "string" ? host.redact(value) : value,
  );
}

/** A pooled worktree that holds the commit and nothing else. Nothing there is kept. */
async function prepare(host: Host, commit: string, what: string): Promise<void> {
  const { worktree } = host;
  host.activity(`preparing the ${what}`);
  const isNew = await enterPooled(host);
  await worktree.checkOut(commit);
  if (!isNew) await discardOutput(worktree);
}

/** Has a reviewer judge a commit. */
export async function review(host: Host, { commit, turn, acceptance }: Omit<ReviewWork, "kind">): Promise<void> {
  await prepare(host, commit, "review");
  if (host.inbox.interrupted) return;
  const criteria = acceptance.map((criterion) => host.redact(criterion));
  await takeTurn(host, turn, {
    schema: REVIEW_SCHEMA,
    answered: (answer) => host.record({ type: "reviewed", result: readReview(redacted(host, answer), criteria) }),
  });
}

/** Some agents give their servers next to no environment, so the server's identity is on its command line. */
function operationsServer({ home, spec }: Host): ToolServer {
  const variables = { ...spec.variables, TOWLINE_HOME: home.root, [LAUNCH_MARKER]: spec.id };
  const own = Object.entries(variables).flatMap(([name, value]) =>
    name.startsWith("TOWLINE_") ? `${name}=${value}` : [],
  );
  return { name: "towline", command: "/usr/bin/env", args: [...own, process.execPath, scriptOf("towline"), "mcp"] };
}

export async function sit(host: Host, { commit, turn, schema, steers }: SeatWork): Promise<void> {
  await prepare(host, commit, "worktree");
  if (host.inbox.interrupted) return;
  await takeTurn(host, turn, {
    schema,
    tools: steers ? operationsServer(host) : undefined,
    answered: (answer) => host.record({ type: "answered", value: redacted(host, answer) ?? null }),
  });
}
