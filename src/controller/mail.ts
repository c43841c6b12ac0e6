import type { Launch } from "../core/launch.ts";
import { type Message, markOf } from "../core/message.ts";
import { attempts } from "../store/attempts.ts";
import { recordEvent } from "../store/events.ts";
import { launches } from "../store/launches.ts";
import { messages, messagesInDoubt } from "../store/messages.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { worktrees } from "../store/worktrees.ts";
import type { Controller } from "./controller.ts";
import { endLaunch, isWorthRepeating, launchHost } from "./launching.ts";

/** The task's messages that the next reading back is about: those of the oldest session in doubt. */
function doubtsOf(store: Store, plan: string, task: string | null): Message[] {
  const all = messagesInDoubt(store, plan).filter((message) => message.task === task);
  return all.filter(({ doubt }) => doubt === all[0]?.doubt);
}

export function startReadBack(controller: Controller, { plan, task }: Message): Promise<void> {
  const { store } = controller;
  return launchHost(controller, () => {
    const doubts = doubtsOf(store, plan, task);
    const [first] = doubts;
    if (!first?.doubt) return undefined;
    const carrier = launches.get(store, first.launch);
    const work = {
      kind: "read-back",
      agent: attempts.get(store, carrier.attempt).agent,
      session: first.doubt,
      marks: doubts.map(markOf),
    } as const;
    return {
      purpose: "read-back",
      worktree: worktrees.get(store, carrier.worktree),
      task: tasks.get(store, task),
      work,
    };
  });
}

export function concludeReadBack({ store }: Controller, launch: Launch): void {
  const { found, ended } = launch.progress;
  store.write(() => {
    endLaunch(store, launch);
    // One that was stopped is done again when the plan goes on, and one that lost its host at once.
    const isDoneAgain = found === undefined && (ended === "stopped" || isWorthRepeating(store, launch));
    if (!isDoneAgain) settleDoubts(store, launch, found ?? null);
  });
}

/** With `found` null, the session could not tell, and its messages stay unknown for good. */
export function settleDoubts(
  store: Store,
  { plan, task }: { plan: string; task: string | null },
  found: string[] | null,
): void {
  for (const message of doubtsOf(store, plan, task)) {
    const { id } = message;
    if (found) {
      const fate = found.includes(markOf(message))
        ? ({ state: "delivered", deliveredAt: store.now() } as const)
        : ({ state: "queued" } as const);
      messages.update(store, id, { ...fate, doubt: null });
      continue;
    }
    const note =
      "It was written to the agent, which gave no receipt, and its session cannot tell. It will not be repeated.";
    messages.update(store, id, { doubt: null, note });
    recordEvent(store, { plan, task, kind: "warning", text: `message ${id}: ${note}` });
  }
}
