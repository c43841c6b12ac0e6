import { isClosed, shortIdOf } from "../task.ts";
import { oneLine } from "../text.ts";
import { describeKilling } from "./activity.ts";
import type { PlanFacts, Standing } from "./facts.ts";
import { heldUpBy, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { sentence, taskFinding } from "./finding.ts";
import type { Moment } from "./moment.ts";

function parkedWorker(standing: Standing, moment: Moment): Finding | undefined {
  const {
    task: { id, wait, block },
    of,
  } = standing;
  const retry = `towline task retry ${id}`;
  const told = (text: string): Pick<Finding, "evidence" | "dependents"> => ({
    evidence: sentence(text) + describeKilling(standing),
    dependents: heldUpBy(standing),
  });
  if (block?.cause.kind === "parked")
    return taskFinding("parked-for-you", standing, {
      ...told(`It awaits ${oneLine(block.cause.awaits, 300)}`),
      fix: retry,
    });
  if (wait?.kind !== "time" && wait?.kind !== "task") return undefined;
  const why = wait.reason ? ` (${oneLine(wait.reason, 200)})` : "";
  if (wait.kind === "time")
    return taskFinding("parked", standing, {
      ...told(`It awaits a time${why}`),
      waiting: `It goes on by itself at ${moment.format(wait.until)}.`,
    });
  const name = shortIdOf(wait.task);
  const { status, held } = of.tasks.get(wait.task)?.task ?? {};
  const stuck = held ? ", which is held" : status === "blocked" ? ", which is blocked" : "";
  if (status && !isClosed(status))
    return taskFinding("parked", standing, {
      ...told(`It awaits ${name}${why}${stuck}`),
      waiting: `It goes on by itself once ${name} is delivered.`,
    });
  const fate = status === "landed" ? "has landed" : `is ${status ?? "gone"}`;
  return taskFinding("parked-in-vain", standing, {
    ...told(`It awaits ${name}${why}, which ${fate}, and will not be delivered any more`),
    fix: retry,
  });
}

export function parkedWorkers(of: PlanFacts, moment: Moment): Finding[] {
  return tasksIn(of, "waiting", "blocked").flatMap((standing) => parkedWorker(standing, moment) ?? []);
}
