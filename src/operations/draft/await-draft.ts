import { copyFileSync, existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Draft, Judgement } from "../../core/draft.ts";
import { afterJudgement, DRAFT_LIMITS, withinLimits } from "../../core/draft.ts";
import { questionIn } from "../../core/draft-answer.ts";
import { TowlineError } from "../../core/errors.ts";
import { seatOfPlan } from "../../core/seat.ts";
import { agentOf } from "../../core/task.ts";
import { oneLine, plural, shellWord } from "../../core/text.ts";
import { drafts, restLead } from "../../store/drafts.ts";
import { mailFor } from "../../store/messages.ts";
import { askQuestion, openQuestionOf, withdrawQuestions } from "../../store/questions.ts";
import { giveOrder, isAtRest, seats, taskIn } from "../../store/seats.ts";
import type { Context } from "../context.ts";
import { awaitAnswer } from "../seat/consult.ts";
import { isAbandoned, ordersFor } from "./orders.ts";
import { putQuestion } from "./put-question.ts";
import { stuckError, stuckLead } from "./stuck-lead.ts";
import type { Subject } from "./subject.ts";

function save(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, text);
  // The user may have edited it.
  if (existsSync(file)) copyFileSync(file, `${file}.previous`);
  renameSync(`${file}.new`, file);
}

/** Acts on the lead's answer, unless another command has. */
async function takeAnswer(context: Context, subject: Subject, seen: Draft, answer: unknown): Promise<void> {
  const { store, surface } = context;
  const seat = { id: seatOfPlan(seen.id) };
  const judgement: Judgement = withinLimits(seen, questionIn(answer) ?? (await subject.judge(seen, answer)));
  const orderFor = await ordersFor(context, subject);
  const draft = afterJudgement(seen, answer, judgement);
  store.write(() => {
    if (drafts.get(store, seen.id).round !== seen.round || isAbandoned(store, seen)) return;
    drafts.update(store, draft.id, draft);
    if (judgement.kind === "sound") save(draft.file, judgement.text);
    if (draft.state !== "drafting") restLead(store, draft);
    else if (judgement.kind === "question") {
      const { text, choices } = judgement;
      const task = taskIn(store, seat).id;
      // The user's answer comes as mail, which resumes the session with no new order.
      seats.update(store, seat.id, { answer: null, order: { ...orderFor(draft), isSent: true } });
      withdrawQuestions(store, task);
      askQuestion(store, { plan: seat.id, task, text, choices, askedBy: "worker", permit: null });
    } else giveOrder(store, seat, orderFor(draft), "its draft has faults");
  });
  if (judgement.kind === "faults" && draft.state === "drafting") {
    const { faults } = judgement;
    surface.note(
      `The draft goes back to the lead with ${plural(faults.length, "fault")}: ${oneLine(faults[0] ?? "", 200)}`,
    );
  }
}

function failure({ id, file, request, rejected }: Draft, again: string): TowlineError {
  const earlier = existsSync(file) && request.kind !== "tasks";
  const lines = [
    `The lead's draft of ${id} still has faults, after going back to it ${plural(DRAFT_LIMITS.returns, "time")}:`,
    ...(rejected?.faults ?? []).map((fault) => `  ${fault}`),
    ...(earlier ? [`Its earlier draft stands, and \`towline run ${shellWord(file)}\` starts that.`] : []),
    "Tell it what to do differently, and it tries again.",
  ];
  return new TowlineError("refused", lines.join("\n"), `${again} --change 'Keep the plan simple.'`);
}

/** Sees the lead through its questions and faults, until its draft is in the file. Leaving cancels nothing. */
export async function awaitDraft(context: Context, subject: Subject, id: string): Promise<Draft> {
  const { store, surface } = context;
  const { again } = subject;
  const seat = { id: seatOfPlan(id) };
  for (let isAnnounced = false; ; ) {
    const { draft, task, question, isEnded } = store.read(() => {
      const [draft, task] = [drafts.get(store, id), taskIn(store, seat)];
      const isIdle = isAtRest(store, seat) && !seats.get(store, seat.id).answer && mailFor(store, task.id).length === 0;
      return { draft, task, question: isIdle && openQuestionOf(store, task.id), isEnded: isAbandoned(store, draft) };
    });
    if (draft.state === "failed") throw failure(draft, again);
    if (draft.state !== "drafting") return draft;
    if (isEnded)
      throw new TowlineError("refused", `The drafting of ${id} was ended, since ${seat.id} was released.`, again);
    if (question) {
      await putQuestion(context, draft, question, again);
      continue;
    }
    const stuck = stuckLead(store, draft);
    if (stuck) throw stuckError(store, draft, stuck, again);
    if (!isAnnounced)
      surface.note(
        `The lead, ${agentOf(task).name}, is drafting ${id}. Ctrl-C leaves it at work, and the same command returns to it.`,
      );
    isAnnounced = true;
    const isOvertaken = (): boolean =>
      drafts.get(store, id).round !== draft.round || isAbandoned(store, draft) || stuckLead(store, draft) !== undefined;
    const answer = await awaitAnswer(context, seat, isOvertaken);
    if (answer) await takeAnswer(context, subject, draft, answer.value);
  }
}
