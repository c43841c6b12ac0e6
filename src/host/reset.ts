import { setUpAt } from "./check-worktree.ts";
import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import type { ResetWork } from "./protocol.ts";
import { enterPooled, requireNoStrays } from "./workplace.ts";

/** Resets a resource, once nothing is left of whatever used it. */
export async function reset(host: Host, { commit, command, doubts }: ResetWork): Promise<void> {
  host.activity("preparing the reset");
  for (const worktree of doubts) await requireNoStrays(worktree);
  if (command === null) return;
  const isNew = await enterPooled(host);
  if (await setUpAt(host, commit, isNew)) await runJob(host, { kind: "reset", command });
}
