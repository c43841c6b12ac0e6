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
  run: entry("Run a plan, or resume it", () => import("./run.ts"), "run"),
  init: entry("Propose setup and checks for this project", () => import("./init.ts"), "init"),
  doctor: entry("Check this machine, the home and this project", () => import("./doctor.ts"), "doctor"),
  completion: entry("Print a completion script for your shell", () => import("./completion.ts"), "completion"),

  "plan list": entry("List plans", () => import("./plan/read.ts"), "list"),
  "plan show": entry("Show a plan's tasks, and what holds them up", () => import("./plan/read.ts"), "show"),
  "plan start": entry("Start a draft, or resume a plan as it is stored", () => import("./plan/start.ts"), "start"),
  "plan stop": entry("Start nothing new in a plan", () => import("./plan/stop.ts"), "stop"),
  "plan cancel": entry("End a plan for good, and keep its work", () => import("./plan/stop.ts"), "cancel"),

  "task list": entry("List tasks", () => import("./task/list.ts"), "list"),
  "task show": entry("Show a task's contract, attempts and evidence", () => import("./task/show.ts"), "show"),
  "task diff": entry("Show what a task changed", () => import("./task/output.ts"), "diff"),
  "task logs": entry("Show a task's transcripts and job logs", () => import("./task/output.ts"), "logs"),
  "task retry": entry("Give a task another try", () => import("./task/retry.ts"), "retry"),
  "task accept": entry("Pass a blocked task, on the record", () => import("./task/steer.ts"), "accept"),
  "task hold": entry("Keep a task from starting", () => import("./task/steer.ts"), "hold"),
  "task release": entry("Let a held task start", () => import("./task/steer.ts"), "release"),
  "task cancel": entry("End a task and its processes, and keep its work", () => import("./task/steer.ts"), "cancel"),
  "task reconcile": entry(
    "Work out from processes and git where a task stands",
    () => import("./task/reconcile.ts"),
    "reconcile",
  ),

  "controller status": entry("Say whether the controller is running", () => import("./controller.ts"), "status"),
  "controller start": entry("Start the controller", () => import("./controller.ts"), "start"),
  "controller stop": entry("Stop the controller; running agents go on", () => import("./controller.ts"), "stop"),
};

export type OperationName = keyof typeof OPERATIONS;

export type ResultOf<Name extends OperationName> = Awaited<
  ReturnType<Awaited<ReturnType<(typeof OPERATIONS)[Name]["load"]>>["run"]>
>;

export function isOperation(name: string): name is OperationName {
  return Object.hasOwn(OPERATIONS, name);
}
