import { execFile } from "node:child_process";
import { messageOf } from "../../core/errors.ts";
import { CLAIMS } from "../../core/identity.ts";
import type { NatsMachine } from "../../machines/nats/nats-machine.ts";
import type { Event } from "../../machines/nats/wire.ts";
import { launches } from "../../store/launches.ts";
import { LAUNCH_MARKER } from "../../system/process-tree.ts";
import { scriptOf } from "../../system/programs.ts";
import type { Controller } from "../controller.ts";

const PATIENCE = 50_000;
/** The reply must fit one message. */
const LARGEST_OUTPUT = 128 * 1024;

/** Runs a `towline` command of a joined machine's worker here, as that worker. Its role decides what it may do. */
export function runRelayed(
  { home, store, environments }: Pick<Controller, "home" | "store" | "environments">,
  machine: NatsMachine,
  { id, launch: launchId, args, variables }: Extract<Event, { type: "call" }>,
): void {
  const launch = launches.find(store, launchId);
  if (launch?.machine !== machine.name) return;
  const reply = (stdout: string, stderr: string, code: number): void =>
    machine.send({ type: "output", id, output: { stdout, stderr, code } });
  const environment = environments.of(launch.plan);
  if (!environment) {
    reply("", `The plan ${launch.plan} must be started again before it takes a command.\n`, 1);
    return;
  }
  const claims = Object.fromEntries(CLAIMS.flatMap((name) => (variables[name] ? [[name, variables[name]]] : [])));
  const env = { ...environment, ...claims, [LAUNCH_MARKER]: launch.id, TOWLINE_HOME: home.root };
  const options = { cwd: home.root, env, timeout: PATIENCE, maxBuffer: LARGEST_OUTPUT };
  try {
    execFile(process.execPath, [scriptOf("towline"), ...args], options, (error, stdout, stderr) => {
      const cut =
        error && typeof error.code !== "number" ? "\n[Cut: it took too long, or passed 128 KiB. Ask for less.]\n" : "";
      reply(stdout, stderr + cut, typeof error?.code === "number" ? error.code : Number(error !== null));
    }).stdin?.end();
  } catch (error) {
    reply("", `${messageOf(error)}\n`, 2);
  }
}
