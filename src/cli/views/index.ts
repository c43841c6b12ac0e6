import type { Outcome } from "../../operations/operation.ts";
import type { OperationName, ResultOf } from "../../operations/table.ts";
import { harmless, nextLine } from "../layout.ts";

type View<Result> = (result: Result) => string[];

/** An operation that gives a plain outcome needs no view. The compiler asks for one for every other. */
type Views = {
  [Name in OperationName as ResultOf<Name> extends Outcome ? never : Name]: (
    result: ResultOf<Name>,
  ) => Promise<View<ResultOf<Name>>>;
};

const VIEWS: Views = {
  run: async () => (await import("./plan.ts")).runView,
  report: async () => (await import("./report.ts")).reportView,
  land: async () => (await import("./land.ts")).landView,
  "plan diff": async () => (await import("./task-output.ts")).diffView,
  usage: async () => (await import("./usage.ts")).usageView,
  "message list": async () => (await import("./talk.ts")).messageListView,
  "message show": async () => (await import("./talk.ts")).messageView,
  "question list": async () => (await import("./talk.ts")).questionListView,
  "question show": async () => (await import("./talk.ts")).questionView,
  "session list": async () => (await import("./session.ts")).sessionListView,
  "session show": async () => (await import("./session.ts")).sessionView,
  "seat list": async () => (await import("./session.ts")).seatListView,
  "machine list": async () => (await import("./machine.ts")).machineListView,
  doctor: async () => (await import("./doctor.ts")).doctorView,
  "plan list": async () => (await import("./plan.ts")).planListView,
  "plan show": async ({ graph, timeline, stack }) => {
    const { planView } = await import("./plan.ts");
    const pictures = (graph ?? timeline ?? stack) && (await import("./plan-pictures.ts"));
    return (plan) => planView(plan, pictures?.pictureLines(plan));
  },
  "plan publish": async () => (await import("./plan.ts")).publishView,
  "delivery show": async () => (await import("./delivery.ts")).deliveryView,
  "delivery diff": async () => (await import("./delivery.ts")).candidateView,
  "task list": async () => (await import("./catalog.ts")).taskListView,
  "task context": async () => (await import("./briefing.ts")).briefingView,
  "task inspect": async () => (await import("./briefing.ts")).recordView,
  "task show": async () => (await import("./task.ts")).taskView,
  "task diff": async () => (await import("./task-output.ts")).taskDiffView,
  "task logs": async () => (await import("./task-output.ts")).logsView,
};

const outcomeView: View<Outcome> = ({ message, next }) => [message, ...nextLine(next)];

export async function render(name: OperationName, result: unknown): Promise<string> {
  const views: Partial<Record<OperationName, (result: never) => Promise<View<never>>>> = VIEWS;
  const view = (await views[name]?.(result as never)) ?? outcomeView;
  return view(harmless(result) as never).join("\n");
}
