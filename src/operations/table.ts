import type { Operation } from "./operation.ts";

export interface Entry<Loaded = Operation> {
  summary: string;
  load(): Promise<Loaded>;
}

function entry<Module, Name extends keyof Module>(
  summary: string,
  module: () => Promise<Module>,
  name: Name,
): Entry<Module[Name]> {
  return { summary, load: async () => (await module())[name] };
}

/** Every operation. Each surface is derived from this table, and loads only the one that is called. */
export const OPERATIONS = {
  run: entry("Run a plan, a sentence or issues, or resume them", () => import("./run.ts"), "run"),
  report: entry("Say what is stuck, and how to fix it", () => import("./report/report.ts"), "report"),
  send: entry("Send a message to a task's agent", () => import("./message.ts"), "send"),
  answer: entry("Answer a question", () => import("./question.ts"), "answer"),
  land: entry("Check delivered work, and merge it into the base", () => import("./land/land.ts"), "land"),
  archive: entry("Close work for good, and remove its worktrees", () => import("./archive.ts"), "archive"),
  usage: entry("Show tokens, cost and time, and each account's limits", () => import("./usage.ts"), "usage"),
  web: entry("Open the dashboard in your browser", () => import("./web.ts"), "web"),
  mcp: entry("Serve these commands to an agent, as MCP tools", () => import("./operator/mcp.ts"), "mcp"),
  operator: entry("Open your own agent, as this project's operator", () => import("./operator/open.ts"), "operator"),
  init: entry("Propose setup and checks for this project", () => import("./init.ts"), "init"),
  doctor: entry("Check this machine, the home and this project", () => import("./doctor.ts"), "doctor"),
  completion: entry("Print a completion script for your shell", () => import("./completion.ts"), "completion"),

  "plan list": entry("List plans", () => import("./plan/read.ts"), "list"),
  "plan show": entry("Show a plan's tasks, and what holds them up", () => import("./plan/read.ts"), "show"),
  "plan start": entry("Start a draft, or resume a plan as it is stored", () => import("./plan/start.ts"), "start"),
  "plan stop": entry("Start nothing new in a plan", () => import("./plan/stop.ts"), "stop"),
  "plan cancel": entry("End a plan for good, and keep its work", () => import("./plan/stop.ts"), "cancel"),
  "plan diff": entry("Show what the delivered tasks change together", () => import("./plan/combined.ts"), "diff"),
  "plan open": entry("Open a worktree with the delivered tasks combined", () => import("./plan/combined.ts"), "open"),
  "plan publish": entry("Push a plan's work, and open its pull requests", () => import("./plan/publish.ts"), "publish"),

  "task list": entry("List tasks", () => import("./task/list.ts"), "list"),
  "task show": entry("Show a task's contract, attempts and evidence", () => import("./task/show.ts"), "show"),
  "task context": entry("Give a short briefing on a task", () => import("./task/context.ts"), "briefing"),
  "task inspect": entry("Show a task's uncut record", () => import("./task/inspect.ts"), "inspect"),
  "task diff": entry("Show what a task changed", () => import("./task/diff.ts"), "diff"),
  "task logs": entry("Show a task's transcripts and job logs", () => import("./task/logs.ts"), "logs"),
  "task open": entry("Take over a task's worktree by hand", () => import("./task/open.ts"), "open"),
  "task add": entry("Add a task to a plan, or split one that has not started", () => import("./task/add.ts"), "add"),
  "task retry": entry("Give a task another try", () => import("./task/retry.ts"), "retry"),
  "task accept": entry("Pass a blocked task, on the record", () => import("./task/accept.ts"), "accept"),
  "task hold": entry("Keep a task from starting", () => import("./task/hold.ts"), "hold"),
  "task release": entry("Let a held task start, or clear its gates", () => import("./task/hold.ts"), "release"),
  "task cancel": entry("End a task and its processes, and keep its work", () => import("./task/cancel.ts"), "cancel"),
  "task reconcile": entry(
    "Work out from processes and git where a task stands",
    () => import("./task/reconcile.ts"),
    "reconcile",
  ),

  "message list": entry("List messages", () => import("./message.ts"), "list"),
  "message show": entry("Show a message, and what became of it", () => import("./message.ts"), "show"),
  "message cancel": entry("Take back mail that is still queued", () => import("./message-cancel.ts"), "cancel"),

  "question list": entry("List open questions", () => import("./question.ts"), "list"),
  "question show": entry("Show a question, and how to answer it", () => import("./question.ts"), "show"),
  "question ask": entry("Ask a question that a task must wait for", () => import("./question.ts"), "ask"),

  "session list": entry("List agents' sessions", () => import("./session/read.ts"), "list"),
  "session show": entry("Show a session, and what its driver can do", () => import("./session/read.ts"), "show"),
  "session wake": entry("Force a session's mail through", () => import("./session/wake.ts"), "wake"),
  "session interrupt": entry("Stop a running turn and its tools", () => import("./session/halt.ts"), "interrupt"),
  "session stop": entry("Stop a session, so that only a retry resumes it", () => import("./session/halt.ts"), "stop"),
  "session retry show": entry("Show a session's automatic retries", () => import("./session/retry.ts"), "show"),
  "session retry cancel": entry(
    "Drop the automatic retry that is waiting",
    () => import("./session/retry.ts"),
    "cancel",
  ),
  "session retry disable": entry("Drop it, and make no more", () => import("./session/retry.ts"), "disable"),
  "session retry enable": entry("Retry future failures again", () => import("./session/retry.ts"), "enable"),

  "delivery show": entry(
    "Show what was verified of a pull request, and what the forge reports",
    () => import("./delivery/read.ts"),
    "show",
  ),
  "delivery diff": entry(
    "Show what others have changed in a pull request",
    () => import("./delivery/adopt.ts"),
    "diff",
  ),
  "delivery adopt": entry("Take in those changes, on the record", () => import("./delivery/adopt.ts"), "adopt"),
  "delivery verify": entry("Read a pull request back from the forge", () => import("./delivery/verify.ts"), "verify"),

  "seat list": entry("List who steers which project or plan", () => import("./seat/seat.ts"), "list"),
  "seat take": entry(
    "Claim the steering of a project or plan, and collect its mail",
    () => import("./seat/seat.ts"),
    "take",
  ),
  "seat release": entry("Give a seat up", () => import("./seat/seat.ts"), "release"),

  "machine list": entry("List machines, with their load, agents and limits", () => import("./machine/list.ts"), "list"),
  "machine join": entry("Take work from a controller, over NATS", () => import("./machine/join.ts"), "join"),
  "machine drain": entry("Let a machine finish, and give it no new work", () => import("./machine/drain.ts"), "drain"),

  "controller status": entry("Say whether the controller is running", () => import("./controller.ts"), "status"),
  "controller start": entry("Start the controller", () => import("./controller.ts"), "start"),
  "controller stop": entry("Stop the controller; running agents go on", () => import("./controller.ts"), "stop"),
};

export type OperationName = keyof typeof OPERATIONS;

export type ResultOf<Name extends OperationName> = Awaited<
  ReturnType<Awaited<ReturnType<(typeof OPERATIONS)[Name]["load"]>>["run"]>
>;

function isOperation(name: string): name is OperationName {
  return Object.hasOwn(OPERATIONS, name);
}

/** The operation that a command line's first words name. */
export function operationIn(words: readonly string[]): OperationName | undefined {
  return words.map((_, index) => words.slice(0, index + 1).join(" ")).find(isOperation);
}

/** The words that may come next in the name of a command. */
export function wordsAfter(words: readonly string[]): string[] {
  const names = Object.keys(OPERATIONS).map((name) => name.split(" "));
  return [
    ...new Set(
      names.flatMap((name) => (words.every((word, index) => name[index] === word) && name[words.length]) || []),
    ),
  ];
}
