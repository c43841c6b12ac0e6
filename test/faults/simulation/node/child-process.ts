import { EventEmitter } from "node:events";
import { End } from "../machine/pipe.ts";
import { changingCall, Process } from "../machine/processes.ts";
import { schedule } from "../machine/scheduler.ts";
import { between, strikes } from "../world.ts";
import { opened } from "./fs.ts";

export interface Program {
  kind: Process["kind"];
  /** The process exits with the code that it gives, and stays if it gives none. */
  main(self: Process): Promise<number | undefined>;
}

export const programs = { find: (_argv: string[]): Program | undefined => undefined };

export function spawn(name: string, args: string[], { cwd, env, stdio, detached = false }) {
  const parent = changingCall();
  const argv = [name, ...args];
  const { kind, main } = programs.find(argv);
  const self = new Process(kind, { argv, cwd, env, detached });
  const wanted = stdio === "pipe" ? ["pipe", "pipe", "pipe"] : stdio;
  const ends = wanted.map((each) => (each === "pipe" ? End.pair(parent, self) : [null, opened.files[each]]));
  self.stdio = ends.map(([, far]) => far);
  const [stdin, stdout, stderr] = ends.map(([near]) => near);
  const child = Object.assign(new EventEmitter(), { pid: self.pid, stdin, stdout, stderr, unref() {} });
  self.atExit.add((code, signal) => schedule(parent, 3, () => child.emit("exit", code, signal)));
  const startsAfter = strikes("slow start", 0.1, String(self)) ? between(200, 4000) : between(5, 40);
  schedule(self, startsAfter, () => void main(self).then((code) => code === undefined || self.exit(code)));
  return child;
}
