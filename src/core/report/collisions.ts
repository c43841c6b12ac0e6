import { explainClash } from "../explain.ts";
import { isClosed } from "../task.ts";
import { listOf, oneLine } from "../text.ts";
import type { PlanFacts } from "./facts.ts";
import { comesAfter, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { namesOf, planFinding, sentence, taskFinding } from "./finding.ts";

function clashes(of: PlanFacts): Finding[] {
  return tasksIn(of, "delivered").flatMap((standing) => {
    const { task, base } = standing;
    const { reason, fix } = (task.clash && explainClash(task.id, base.name, task.clash)) || {};
    return reason && fix ? taskFinding("collision", standing, { evidence: sentence(reason), fix }) : [];
  });
}

/** A prediction stands until the two have been put together, or one is built on the other. */
function predictions(of: PlanFacts): Finding[] {
  return of.collisions.flatMap(({ task, other, files, at }) => {
    const [a, b] = [of.tasks.get(task), of.tasks.get(other)];
    if (!a || !b || [a, b].some((each) => isClosed(each.task.status) || each.task.clash)) return [];
    const isSettled = of.bases.some(
      ({ combination }) =>
        combination?.commit && [task, other].every((id) => combination.tasks.some((each) => each.id === id)),
    );
    if (isSettled || comesAfter(a, b) || comesAfter(b, a)) return [];
    return planFinding("collision", of, [a, b], {
      since: at,
      evidence: `${namesOf([task, other])} were seen to conflict in ${oneLine(listOf(files), 300)}.`,
      waiting: "They may yet avoid it. If not, putting them together shows that, with its fix.",
    });
  });
}

export function collisions(of: PlanFacts): Finding[] {
  return [...clashes(of), ...predictions(of)];
}
