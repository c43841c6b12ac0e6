import { parseInput } from "../../../src/cli/arguments.ts";
import { asTowlineError } from "../../../src/operations/failure.ts";
import { invoke } from "../../../src/operations/invoke.ts";
import { OPERATIONS, operationIn } from "../../../src/operations/table.ts";
import { Process, processesOf } from "./machine/processes.ts";
import { schedule } from "./machine/scheduler.ts";
import { PLAN, type Project, users, VARIABLES } from "./project.ts";
import { below, between, chance, count, note, pick, violate } from "./world.ts";

const ignore = () => {};
const surface = {
  note: ignore,
  warn: ignore,
  display: async () => ({ update: ignore, close: ignore, left: new Promise<void>(ignore) }),
};

/** Starts a command in a process of its own. Its `result` is there once that has exited, unless it was refused. */
export function command(line: string) {
  const words = line.split(" ");
  const self = new Process("command", {
    argv: ["/bin/node", "/towline/towline.cjs"],
    cwd: users.checkout,
    env: VARIABLES,
  });
  const started = { process: self, result: undefined };
  note(`${self} is towline ${line}`);
  schedule(self, between(20, 60), async () => {
    const name = operationIn(words);
    try {
      const operation = await OPERATIONS[name].load();
      const input = parseInput(name, operation, words.slice(name.split(" ").length));
      started.result = await invoke(name, operation, input, { cwd: self.cwd, variables: VARIABLES, surface });
      count(words.includes("--fresh") ? `${name} --fresh` : name);
    } catch (error) {
      if (!self.isAlive) return;
      note(`${self} is refused: ${error.message}`);
      if (["internal", "store"].includes(asTowlineError(error).code)) violate("no error of programming", error.stack);
    }
    self.exit(0);
  });
  return started;
}

/** What a user may do at any moment, whether or not it makes sense then. */
export function meddle({ tasks }: Project) {
  const task = `${PLAN}/${pick(tasks).id}`;
  const listeners = tasks.filter(({ agent }) => agent === "claude");
  const atWork = processesOf("agent").map(({ env }) => env.TOWLINE_TASK);
  const listener = listeners.find(({ id }) => atWork.includes(id)) ?? pick(listeners);
  const send = listener
    ? [`send ${PLAN}/${listener.id} hello${pick(["", " --steer", " --steer", " --interrupt"])}`]
    : [];
  const [first, second] = pick([
    send,
    send,
    send,
    [`task cancel ${task}`, `task retry ${task}`],
    [`task retry ${task} --fresh`],
    [`task hold ${task}`, `task release ${task}`],
    [`plan stop ${PLAN}${below(2) ? " --now" : ""}`, `plan start ${PLAN}`],
    ["controller stop", "controller start"],
  ]);
  if (first) command(first);
  if (second && chance(0.7)) schedule(undefined, between(10, 3000), () => command(second));
}
