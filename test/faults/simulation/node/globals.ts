import { failure } from "../machine/disk.ts";
import { changingCall, machine } from "../machine/processes.ts";
import { schedule, scheduler } from "../machine/scheduler.ts";
import { note, random, violate, wallClock, world } from "../world.ts";

/** What the product sees as `process`. */
export const process = {
  platform: "linux",
  execPath: "/bin/node",
  get pid() {
    return scheduler.running.pid;
  },
  get argv() {
    return scheduler.running.argv;
  },
  get env() {
    return scheduler.running.env;
  },
  cwd: () => scheduler.running.cwd,
  exit: () => scheduler.running.exit(0),
  on(signal: string, handler: () => void) {
    scheduler.running.handlers.set(signal, handler);
    return process;
  },
  kill(pid: number, signal: string) {
    changingCall();
    const target = machine.processes.get(pid);
    if (!target) throw failure("ESRCH", String(pid));
    target.signal(signal);
  },
};

class Timer {
  private step: ReturnType<typeof schedule>;

  constructor(run: () => void, delay: number, repeats = false) {
    const wind = () => {
      this.step = schedule(scheduler.running, delay, () => {
        if (repeats) wind();
        run();
      });
    };
    wind();
  }

  cancel() {
    this.step.run = undefined;
  }

  unref() {
    return this;
  }
}

/** The controller logs a step that fails. A fault may be the reason, but must not bring out an error of programming. */
function logError(_time: string, subject: string, error: unknown) {
  if (!scheduler.running?.isAlive) return;
  note(`${scheduler.running} logs ${subject}: ${error}`);
  if (error instanceof TypeError || /SqliteError|cannot go from/.test(String(error)))
    violate("no error of programming", (error as Error).stack);
}

export function replaceGlobals() {
  const cancel = (timer?: Timer) => timer?.cancel();
  Object.assign(globalThis, {
    setTimeout: (run, delay) => new Timer(run, Math.max(delay, 1)),
    setInterval: (run, delay) => new Timer(run, delay, true),
    setImmediate: (run) => new Timer(run, 0.05),
    clearTimeout: cancel,
    clearInterval: cancel,
  });
  Date.now = wallClock;
  Math.random = random;
  performance.now = () => world.steady;
  console.error = logError;
}
