import { REVIEW_SCHEMA, readReview } from "../core/review.ts";
import { discardOutput } from "../git/pool.ts";
import type { Host } from "./host.ts";
import type { TurnRequest } from "./protocol.ts";
import { takeTurn } from "./turn.ts";
import { becomeWriter } from "./workplace.ts";

/** Before any text is clipped, which could leave half a secret that no longer matches. */
function redacted(host: Host, answer: unknown): unknown {
  if (answer === undefined) return undefined;
  return JSON.parse(JSON.stringify(answer), (_key: string, value: unknown) =>
    typeof value === "string" ? host.redact(value) : value,
  );
}

/** Has a reviewer judge a commit, in a pooled worktree that holds nothing else. Nothing there is kept. */
export async function review(
  host: Host,
  { commit, turn, acceptance }: { commit: string; turn: TurnRequest; acceptance: string[] },
): Promise<void> {
  const { worktree } = host;
  host.activity("preparing the review");
  const isNew = (await becomeWriter(host)) === "missing";
  if (isNew) await worktree.create();
  await worktree.checkOut(commit);
  if (!isNew) await discardOutput(worktree);
  if (host.inbox.interrupted) return;

  const criteria = acceptance.map((criterion) => host.redact(criterion));
  await takeTurn(host, turn, {
    schema: REVIEW_SCHEMA,
    answered: (answer) => host.record({ type: "reviewed", result: readReview(redacted(host, answer), criteria) }),
  });
}
