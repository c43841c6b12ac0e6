import { type Briefing, brief } from "../../core/briefing.ts";
import { refOf } from "../../store/catalog.ts";
import { edgesFrom } from "../../store/edges.ts";
import { messagesOf } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
import { questionsOf } from "../../store/questions.ts";
import { tasks } from "../../store/tasks.ts";
import { isControllerUp } from "../../system/doorbell.ts";
import { findTask, taskField } from "../find.ts";
import { EVERYONE, operation } from "../operation.ts";
import { summariseTask } from "../plan/summary.ts";

export const briefing = operation({
  input: { task: taskField },
  positionals: ["task"],
  details: "Gives its contract, state, needs, mail, retries and next action, within 32 KiB of JSON.",
  example: "towline task context tags/search",
  roles: EVERYONE,
  async run(input, context): Promise<Briefing> {
    const { store } = context;
    const { id } = await findTask(context, input.task);
    const controllerRunning = await isControllerUp(context.home);
    return store.read(() => {
      const task = tasks.get(store, id);
      const plan = plans.get(store, task.plan);
      const { reason, fix, activity } = summariseTask(store, task, plan, controllerRunning);
      return brief({
        task,
        ref: refOf(store, id),
        reason,
        fix,
        activity,
        needs: edgesFrom(store, id).map(({ need, status, landed }) => ({ id: need, status, landed })),
        messages: messagesOf(store, id),
        questions: questionsOf(store, id),
        now: store.now(),
      });
    });
  },
});
