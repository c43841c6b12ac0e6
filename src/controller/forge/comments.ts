import { isDeepStrictEqual } from "node:util";
import { describeRemarks, remarksIn, replyMark, replyText } from "../../core/comments.ts";
import type { Delivery } from "../../core/delivery.ts";
import type { ReviewThread } from "../../core/forge.ts";
import { asUnavailable, isUnavailable } from "../../core/forge-error.ts";
import { changeDelivery, deliveries, isCurrent } from "../../store/deliveries.ts";
import { handOverComments } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { nudgePlan } from "../../store/plans.ts";
import { withdrawLandingOf } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import type { Controller } from "../controller.ts";
import type { States } from "./refresh.ts";
import type { ForgeSite } from "./site.ts";

/** Reads the reviews that are new, has them repaired or offers that, and answers those that have been. */
export async function watchComments(
  controller: Controller,
  site: ForgeSite,
  states: States,
  isWoken: boolean,
): Promise<void> {
  const { store } = controller;
  for (const [id, { state, number, reviewCount }] of states) {
    const delivery = deliveries.get(store, id);
    const { count, offered, answering } = delivery.comments;
    const { reviews } = tasks.get(store, delivery.task).spec.settings;
    if (!isCurrent(store, delivery)) continue;
    const isHeard = state === "open" && reviews !== "off";
    // Resolving a thread does not change the count.
    const hasNews = isHeard && (reviewCount !== count || (isWoken && offered.length > 0));
    const threads = hasNews || answering ? await site.forge.reviewThreads(number) : undefined;
    if (threads && answering) await answer(site, delivery, number, threads);
    store.write(() => {
      const { comments } = changeDelivery(store, id, ({ comments }) => ({
        comments: {
          ...comments,
          ...(answering && { answering: null }),
          ...(threads && { count: reviewCount, offered: remarksIn(threads, comments.handled) }),
          ...(!isHeard && { count: 0, offered: [] }),
        },
      }));
      if (comments.offered.length > 0)
        takeOffer(store, deliveries.get(store, id), !isDeepStrictEqual(offered, comments.offered));
    });
  }
}

/** Repairs that nobody has asked for count against the same cap as those of failed checks. */
function takeOffer(store: Store, delivery: Delivery, isNew: boolean): void {
  const { id, plan, task, number, ci, comments } = delivery;
  const { reviews, repairs } = tasks.get(store, task).spec.settings;
  if (reviews === "auto" && ci.repairs < repairs && isCurrent(store, delivery)) {
    handOverComments(store, changeDelivery(store, id, { ci: { ...ci, repairs: ci.repairs + 1 } }));
  } else if (isNew) {
    const text = `pull request #${number} has ${describeRemarks(comments.offered)}; \`towline task retry ${task}\` hands that to its worker`;
    recordEvent(store, { plan, task, kind: "note", text });
    withdrawLandingOf(store, tasks.get(store, task), `has ${describeRemarks(comments.offered)}`);
    nudgePlan(store, plan);
  }
}

/** Where a forge takes no reply, one comment on the pull request stands for all. */
async function answer(
  { forge, link }: ForgeSite,
  { comments, pushed }: Delivery,
  number: number,
  threads: readonly ReviewThread[],
): Promise<void> {
  const { from = "", threads: owed = [] } = comments.answering ?? {};
  const text = replyText(from, pushed ?? "");
  let isLeft = false;
  for (const { id, last } of owed) {
    const thread = threads.find((each) => each.id === id);
    if (!thread || thread.comments.some(({ body }) => body.startsWith(replyMark(last)))) continue;
    const reply = effect("pull-request.reply", () => forge.reply(thread, `${replyMark(last)}\n${text}`));
    if (isUnavailable(await reply.catch(asUnavailable))) isLeft = true;
  }
  if (!isLeft) return;
  const marker = `reply ${owed.at(-1)?.last}`;
  await effect("note.reply", () => forge.writeNote({ repo: link.repo, number }, marker, text)).catch(asUnavailable);
}
