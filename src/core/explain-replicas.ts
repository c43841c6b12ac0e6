import type { Cause } from "./cause.ts";
import { shortIdOf } from "./task.ts";
import { oneLine } from "./text.ts";

type Explain = (id: string, cause: Cause) => { reason: string; fix: string | null };

/** A retry of the task is one of each replica, which is of no use while its budget is spent or its accounts are closed. */
export function explainFailedReplicas(
  id: string,
  { failures }: Cause & { kind: "replicas" },
  explain: Explain,
): { reason: string; fix: string | null } {
  const causes = failures.map(({ cause }) => cause);
  const shared =
    causes.find(({ kind }) => kind === "budget") ??
    (causes.every(({ kind }) => kind === "account") ? causes[0] : undefined);
  const each = failures.map(
    ({ replica, cause }) => `${shortIdOf(replica)}: ${oneLine(explain(replica, cause).reason, 250).replace(/\.$/, "")}`,
  );
  return {
    reason: each.length > 0 ? `no replica passed. ${each.join(". ")}` : "its replicas were all cancelled",
    fix: shared ? explain(id, shared).fix : `towline task retry ${id}`,
  };
}
