import { type Briefing, brief } from "../../core/briefing.ts";
import { fromStoreAlone } from "../../core/report/facts.ts";
import type { Finding } from "../../core/report/finding.ts";
import { findingsOf } from "../../core/report/findings.ts";
import { Moment } from "../../core/report/moment.ts";
import type { Task } from "../../core/task.ts";
import { isLive } from "../../core/task.ts";
import { refOf } from "../../store/catalog.ts";
import { edgesFrom } from "../../store/edges.ts";
import { messagesOf } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
import { questionsOf } from "../../store/questions.ts";
import { storedFacts } from "../../store/report-facts.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { isControllerUp } from "../../system/doorbell.ts";
import { findTask, taskField } from "../find.ts";
import { EVERYONE, operation } from "../operation.ts";
import { summariseTask } from "../plan/summary.ts";

/** Only the report can tell that a task which is at work has stalled. */
function stallOf(store: Store, { id, plan }: Task, controllerRunning: boolean): Finding | undefined {
  const findings = findingsOf(fromStoreAlone(storedFacts(store, [plan]), controllerRunning), new Moment(store.now()));
  return findings.find(({ subject, actionable }) => actionable && subject === id);
}

export const briefing = operation({
  input: { task: taskField },
  positionals: ["task"],
  details: "Gives its contract, state, needs, mail, retries and next action, within 32 KiB of JSON.",
  example: "towline task context tags/search",
  roles: EVERYONE,
  effect: "reads",
  async run(input, context): Promise<Briefing> {
    const { store } = context;
    const { id } = await findTask(context, input.task);
    const controllerRunning = await isControllerUp(context.home);
    return store.read(() => {
      const task = tasks.get(store, id);
      const plan = plans.get(store, task.plan);
      const summary = summariseTask(store, task, plan, controllerRunning);
      const stall = isLive(task.status) && !summary.fix ? stallOf(store, task, controllerRunning) : undefined;
      const { reason, fix, activity } = stall ? { ...summary, reason: stall.evidence, fix: stall.fix } : summary;
      return brief({
        task,
        ref: refOf(store, task.replicaOf ?? id),
        reason,
        fix,
        activity,
        needs: edgesFrom(store, task.replicaOf ?? id).map(({ need, status, landed }) => ({ id: need, status, landed })),
        messages: messagesOf(store, id),
        questions: questionsOf(store, id),
        now: store.now(),
      });
    });
  },
});
