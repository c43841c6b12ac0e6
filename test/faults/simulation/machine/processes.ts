import { count, type Fault, note, perSeed, pick, threatens, violate, world } from "../world.ts";
import { schedule, scheduler } from "./scheduler.ts";

export const machine = perSeed(() => ({
  boot: 1,
  started: 0,
  processes: new Map<number, Process>(),
  freedPids: [] as number[],
}));

export const processesOf = (...kinds: Process["kind"][]) =>
  [...machine.processes.values()].filter(({ kind }) => kinds.includes(kind));

/** As in a real kernel, a pid is not used again while a group has that number. */
function isFree(pid: number) {
  return [...machine.processes.values()].every((other) => other.pid !== pid && other.group !== pid);
}

function nextPid() {
  const freed = threatens("reused pid", 0.3) && pick(machine.freedPids.slice(-4).filter(isFree));
  if (freed) count("reused pid", String(freed));
  return freed || 100 + machine.started;
}

export class Process {
  readonly start = String(++machine.started);
  readonly pid: number;
  readonly group: number;
  parent: number;
  isAlive = true;
  stalledUntil = 0;
  /** It dies of this fault at the system call that brings `calls` below zero. */
  fuse: { calls: number; fault: Fault } | undefined;
  readonly argv: string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
  readonly handlers = new Map<string, () => void>();
  readonly atExit = new Set<(code: number | null, signal: string | null) => void>();
  /** What its modules keep in variables. */
  readonly memory = new Map();
  /** Its ends of the pipes, or the files, that it was started with. */
  stdio = [];

  constructor(
    readonly kind: "controller" | "host" | "command" | "agent" | "job" | "bystander",
    { argv = [], cwd = "/", env = {}, detached = true, pid = nextPid() } = {},
  ) {
    const { running } = scheduler;
    Object.assign(this, { argv, cwd, env, pid });
    this.parent = running?.pid ?? 1;
    this.group = detached ? pid : running.group;
    machine.processes.set(pid, this);
    note(`${this} starts in ${cwd} ${kind === "host" ? argv[3] : ""}`);
  }

  toString() {
    return `${this.kind} ${this.pid}`;
  }

  exit(code: number | null, signal: string | null = null) {
    if (!this.isAlive) return;
    this.isAlive = false;
    note(`${this} ends with ${signal ?? code}`);
    machine.processes.delete(this.pid);
    machine.freedPids.push(this.pid);
    for (const other of machine.processes.values()) if (other.parent === this.pid) other.parent = 1;
    for (const tell of this.atExit) tell(code, signal);
    if (this.kind !== "bystander" && isFree(this.pid) && threatens("reused pid", 0.3)) this.leavePidToBystander();
  }

  signal(name: string) {
    if (this.kind === "bystander") violate("only its own processes", `${scheduler.running} sent ${name} to ${this}`);
    const handler = name !== "SIGKILL" && this.handlers.get(name);
    if (handler) schedule(this, 0, handler);
    else this.exit(null, name);
  }

  private leavePidToBystander() {
    count("reused pid", String(this.pid));
    new Process("bystander", { pid: this.pid }).parent = 1;
  }
}

/** The code of a process that has died runs on to the end of its step, and must reach nothing outside. */
export function systemCall() {
  const { running } = scheduler;
  if (running?.isAlive === false) throw new Error("the process is dead");
  return running;
}

/** A system call that changes something, and so a place where a crash makes a difference. */
export function changingCall() {
  const running = systemCall();
  if (running?.fuse && world.faults.has(running.fuse.fault) && --running.fuse.calls < 0) {
    count(running.fuse.fault, String(running));
    running.exit(null, "SIGKILL");
  }
  return systemCall();
}

/** Stands for a module's variable, of which each process has its own. */
export function perProcess(make: () => object) {
  const own = () => {
    const { memory } = scheduler.running;
    if (!memory.has(make)) memory.set(make, make());
    return memory.get(make);
  };
  return new Proxy(
    {},
    {
      get: (_, key) => (typeof own()[key] === "function" ? own()[key].bind(own()) : own()[key]),
      set: (_, key, value) => Reflect.set(own(), key, value),
    },
  );
}
