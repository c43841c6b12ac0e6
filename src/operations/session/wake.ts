import { TowlineError } from "../../core/errors.ts";
import { forMail } from "../../core/parking.ts";
import type { Wake } from "../../core/report/wake.ts";
import { wakeOf } from "../../core/report/wake.ts";
import type { Task } from "../../core/task.ts";
import { listOf, plural } from "../../core/text.ts";
import { launches } from "../../store/launches.ts";
import { spendWake } from "../../store/mail-wakes.ts";
import { messages } from "../../store/messages.ts";
import { redirectTask } from "../../store/redirect.ts";
import { storedFacts } from "../../store/report-facts.ts";
import type { Store } from "../../store/store.ts";
import { operation, STEERING } from "../operation.ts";
import { changePlan, watchPlanWithin } from "../ring.ts";
import { outcomeOf, refuseIfLanded } from "../task/outcome.ts";
import { findSessionTask, sessionField } from "./find.ts";

/** A task may have to wait for a slot, and is then reported as that. */
const PATIENCE = 10_000;

const DONE: Record<Exclude<Wake["way"], "refused">, string> = {
  steer: "Its mail is steered into the running turn.",
  interrupt: "Its turn is interrupted, and the next begins with its mail.",
  resume: "Its next turn begins with its mail.",
  ring: "Its next turn was due already, and begins with its mail.",
};

function force(store: Store, { id, plan }: Task): { said: string; ids: string[] } {
  const standing = storedFacts(store, [plan]).plans[0]?.tasks.get(id);
  if (!standing) throw new TowlineError("refused", `${id} cannot be woken: it has ended.`, `towline task show ${id}`);
  const { task, turn, mail } = standing;
  const wake = wakeOf(standing, store.now());
  if (wake.way === "refused") throw new TowlineError(wake.refusal.code, wake.refusal.message, wake.refusal.fix);
  const resumed = wake.way === "resume" && forMail(task, { isNew: true });
  if (resumed && spendWake(store, task)) redirectTask(store, task, resumed, "It is woken for its mail.");
  if (wake.way === "interrupt" && turn && !turn.launch.halt && spendWake(store, task))
    launches.update(store, turn.launch.id, { halt: "mail" });
  for (const each of wake.way === "steer" ? mail : [])
    if (each.state === "queued") messages.update(store, each.id, { mode: "steer" });
  return { said: DONE[wake.way], ids: mail.map((each) => each.id) };
}

export const wake = operation({
  input: { session: sessionField },
  positionals: ["session"],
  details:
    "A running turn is steered where it can be. If it cannot, or that has been tried, it is interrupted. A session that you have open or have stopped is not woken.",
  example: "towline session wake tags/search",
  roles: STEERING,
  async run(input, context) {
    const { store } = context;
    const task = await findSessionTask(context, input.session);
    await refuseIfLanded(context, task);
    const { said, ids } = await changePlan(context, task.plan, () => force(store, task), { light: true });
    const left = (): string[] => ids.filter((id) => messages.get(store, id).state !== "delivered");
    await watchPlanWithin(context, task.plan, () => left().length === 0, PATIENCE);
    const undelivered = left();
    const fate =
      undelivered.length === 0
        ? `${plural(ids.length, "message")} delivered.`
        : `${listOf(undelivered)} has no receipt yet.`;
    return {
      ...outcomeOf(
        store,
        task.id,
        [`Woke ${task.id}. ${said} ${fate}`],
        undelivered.length > 0 ? `towline report --plan ${task.plan}` : null,
      ),
      undelivered,
    };
  },
});
