// The changes to a draft that set its lead to work.

import type { Draft } from "../../core/draft.ts";
import { isNewChange, NEW_ROUND } from "../../core/draft.ts";
import { buildDraftPacket } from "../../core/draft-packet.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Order } from "../../core/seat.ts";
import { seatOfPlan, taskOfSeat } from "../../core/seat.ts";
import { shellWord } from "../../core/text.ts";
import { readIssueSettings } from "../../intake/issue-plan.ts";
import { drafts } from "../../store/drafts.ts";
import { plans } from "../../store/plans.ts";
import { questionsOf } from "../../store/questions.ts";
import { giveOrder, seats } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { readIfPresent } from "../../system/files.ts";
import type { Context } from "../context.ts";
import { storeSeat } from "../seat/store-seat.ts";
import { refuseIfEnded } from "../submit/activate.ts";
import { clearAgents } from "../submit/agents.ts";
import { sourcesFor } from "../submit/project.ts";
import { stuckLead } from "./stuck-lead.ts";
import type { Subject } from "./subject.ts";

/** Gives what makes the order for a draft. That reads the store, and belongs in the transaction that gives it. */
export async function ordersFor(
  context: Context,
  { repository, schema }: Subject,
): Promise<(draft: Draft) => Order & { kind: "consult" }> {
  const commands = readIssueSettings(await sourcesFor(context, repository, {}));
  return (draft) => {
    const answered = questionsOf(context.store, taskOfSeat(seatOfPlan(draft.id))).filter(
      ({ state }) => state === "answered",
    );
    const current = readIfPresent(draft.file);
    return {
      kind: "consult",
      ...buildDraftPacket({ draft, schema, commands, answered, current }),
      schema,
      isSent: false,
    };
  };
}

/** Its seat was released while the lead was drafting. */
export function isAbandoned(store: Store, { id, state }: Draft): boolean {
  return state === "drafting" && seats.get(store, seatOfPlan(id)).order?.kind !== "consult";
}

function isDue(store: Store, draft: Draft, change: string | undefined): boolean {
  const plan = plans.find(store, draft.id);
  if (plan) refuseIfEnded(plan);
  if (change === undefined || !isNewChange(draft, change))
    return isAbandoned(store, draft) || stuckLead(store, draft)?.first === null;
  if (draft.state !== "approved") return true;
  const instead = plan?.selector ? "Edit its issues" : `Edit ${plan?.file ?? draft.file}`;
  throw new TowlineError(
    "refused",
    `${draft.id} has been started, so it is no longer the lead's to change. ${instead}, and run it again.`,
    `towline plan show ${draft.id}`,
  );
}

/** Finds the subject's draft, and sets the lead to work if there is none, it has stopped, or a new `change` is asked for. */
export async function openDraft(
  context: Context,
  subject: Subject,
  { change, yes }: { change?: string; yes?: boolean },
): Promise<Draft> {
  const known = subject.find();
  if (known && !isDue(context.store, known, change)) return known;
  const stuck = known && stuckLead(context.store, known);
  if (stuck) context.surface.note(`The lead is asked again. The last time, ${stuck.reason}`);
  const { repository, request, again, asDraft } = subject;
  const source = await subject.seat();
  const { settings } = source.settings.lead;
  await clearAgents(context, [{ project: repository, settings }], context.environment([repository.checkout]), {
    yes,
    // The fix ends in --yes, which without --draft would also approve a plan that nobody has seen.
    again: change === undefined ? asDraft : `${asDraft} --change ${shellWord(change)}`,
  });
  const orderFor = await ordersFor(context, subject);
  const store = context.createStore();
  return store.write(() => {
    const before = subject.find();
    if (before && !isDue(store, before, change)) return before;
    const { id, name, key, file } = before ?? subject.place();
    const seat = storeSeat(store, id, source);
    const changes = before?.changes ?? [];
    const draft: Draft = {
      ...{ id, name, key, file, request, ...NEW_ROUND },
      project: seat.project,
      command: before?.command ?? `cd ${shellWord(repository.checkout)} && ${again}`,
      round: (before?.round ?? 0) + 1,
      changes: change === undefined || change === changes.at(-1) ? changes : [...changes, change],
      createdAt: before?.createdAt ?? store.now(),
    };
    if (before) drafts.update(store, id, draft);
    else drafts.insert(store, draft);
    giveOrder(store, seat, orderFor(draft), before ? "it is asked to draft again" : "it is asked for a draft");
    return draft;
  });
}
