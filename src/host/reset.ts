import type { Host } from "./host.ts";
import { runJob } from "./job.ts";
import type { ResetWork } from "./protocol.ts";
import { prepare } from "./verify.ts";
import { becomeWriter, requireNoStrays } from "./workplace.ts";

/** Resets a resource, once nothing is left of whatever used it. */
export async function reset(host: Host, { commit, command, doubts }: ResetWork): Promise<void> {
  host.activity("preparing the reset");
  for (const worktree of doubts) await requireNoStrays(worktree);
  if (command === null) return;
  const isNew = (await becomeWriter(host)) === "missing";
  if (isNew) await host.worktree.create();
  if (await prepare(host, commit, isNew)) await runJob(host, { kind: "reset", command });
}
