import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TowlineError } from "../core/errors.ts";
import type { Environment } from "../core/plan.ts";
import { shellWord } from "../core/text.ts";
import { type Channel, dial } from "./channel.ts";
import { readIfPresent } from "./files.ts";
import type { Home } from "./home.ts";
import { isAlive } from "./process-tree.ts";
import { startService } from "./programs.ts";

export const DOORBELL = "controller";

/** An environment for a plan. It is taken only when none is held, unless it is to `replace` that. */
export interface Supply {
  plan: string;
  environment: Environment;
  /** For a plan that has a forge. No host is given them, so none can supply them. */
  tokens?: Environment;
  replace?: boolean;
}

export interface RingOptions {
  /** How long the controller should wait for work before it exits, if it has none. */
  stay?: number;
  /** Acknowledge only once every host has answered or is proved gone. */
  reconcile?: boolean;
}

export type DoorbellRequest =
  ({ type: "ring"; supplies: Supply[] } & RingOptions) | { type: "status" } | { type: "stop" };
/** After its `ack`, a caller that rang is told of every change to the store for as long as it stays. */
export type DoorbellReply = { type: "ack"; pid: number } | { type: "changed" };
export type Line = Channel<DoorbellReply, DoorbellRequest>;

const ACK_TIMEOUT = 10_000;
const MAX_STARTS = 12;

/** Undefined when no controller acknowledged the request. */
export async function call(
  home: Home,
  request: DoorbellRequest,
  timeout = ACK_TIMEOUT,
): Promise<{ line: Line; pid: number } | undefined> {
  const line = await dial<DoorbellReply, DoorbellRequest>(home, DOORBELL);
  if (!line) return undefined;
  let isSilent = false;
  const pid = await new Promise<number | undefined>((resolve) => {
    // A ring is tried again, since the controller may only be waiting for the store.
    setTimeout(() => {
      isSilent = request.type !== "ring";
      resolve(undefined);
    }, timeout).unref();
    line.onMessage = (reply) => reply.type === "ack" && resolve(reply.pid);
    void line.closed.then(() => resolve(undefined));
    line.send(request);
  });
  if (pid !== undefined) return { line, pid };
  line.close();
  if (!isSilent) return undefined;
  const [last, start = ""] = readIfPresent(home.controllerMark)?.split("\n") ?? [];
  const fix = isAlive({ pid: Number(last), start })
    ? `kill -KILL ${last}`
    : `ps -A -o pid,stat,args | grep -F ${shellWord(`controller.cjs ${home.root}`)}`;
  throw new TowlineError("controller", "The controller is there, and does not answer. It is safe to kill it.", fix);
}

/** Does not wait for an answer, so that a read works even beside a controller that hangs. */
export async function isControllerUp(home: Home): Promise<boolean> {
  const line = await dial(home, DOORBELL);
  line?.close();
  return line !== undefined;
}

export async function controllerPid(home: Home, timeout?: number): Promise<number | undefined> {
  const answer = await call(home, { type: "status" }, timeout);
  answer?.line.close();
  return answer?.pid;
}

/** Rings until a controller answers, and starts one if need be. Undefined while it is stopped on purpose. */
export async function ring(
  home: Home,
  supplies: Supply[],
  options: RingOptions = {},
): Promise<{ line: Line; pid: number } | undefined> {
  for (let starts = 0; starts <= MAX_STARTS; starts++) {
    if (existsSync(home.stopMark)) return undefined;
    const answer = await call(home, { type: "ring", supplies, ...options });
    if (answer) return answer;
    // One that is starting or leaving holds the lock for a moment without answering.
    await sleep(starts * starts * 10);
    await startService(home, "controller", home.controllerLog);
  }
  throw new TowlineError(
    "controller",
    "The controller does not start. Its log says why.",
    `tail ${shellWord(home.controllerLog)}`,
  );
}
