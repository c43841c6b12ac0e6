import { spawn } from "node:child_process";

const TICK = 500;

/**
 * A timeout that counts only the time that the machine was awake. No clock means that on every system, so this
 * counts ticks, and a tick that comes very late counts as one.
 */
export function awakeTimeout(milliseconds: number, expire: () => void): { cancel(): void } {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    const step = Math.min(left, TICK);
    timer = setTimeout(() => (left > step ? wait(left - step) : expire()), step);
  };
  wait(milliseconds);
  return { cancel: () => clearTimeout(timer) };
}

/** Asks the system not to sleep. The request lasts while `cat` reads our pipe, so it ends when this process does. */
export function keepAwake(): { release(): void } {
  const [program, ...args] =
    process.platform === "darwin"
      ? ["caffeinate", "-i", "cat"]
      : ["systemd-inhibit", "--what=idle:sleep", "--who=Towline", "--why=A plan is running", "cat"];
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"] });
  // Where the program is missing or refuses, the machine sleeps as it would have.
  child.on("error", () => {});
  child.stdin.on("error", () => {});
  return { release: () => void child.stdin.end() };
}

/** Counts the time that the machine was awake, as `awakeTimeout` does, and not the time that it is paused. */
export class Stopwatch {
  private counted = 0;
  private last = performance.now();
  private pauses = 0;
  private readonly timer: NodeJS.Timeout;

  constructor(onTick: (elapsed: number) => void) {
    this.timer = setInterval(() => onTick(this.read()), TICK);
  }

  read(): number {
    const now = performance.now();
    if (this.pauses === 0) this.counted += Math.min(now - this.last, 2 * TICK);
    this.last = now;
    return Math.round(this.counted);
  }

  async pausedFor<Result>(wait: Promise<Result>): Promise<Result> {
    this.read();
    this.pauses++;
    try {
      return await wait;
    } finally {
      this.read();
      this.pauses--;
    }
  }

  stop(): number {
    clearInterval(this.timer);
    return this.read();
  }
}
