import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { TowlineError } from "../core/errors.ts";
import { shellWord } from "../core/text.ts";
import { dial } from "../system/channel.ts";
import type { Home } from "../system/home.ts";
import { startService } from "../system/programs.ts";
import type { WebReply, WebRequest } from "../system/web-control.ts";
import { WEB_CONTROL, webBuild } from "../system/web-control.ts";
import { forgetCookies } from "../system/web-memory.ts";
import type { Context } from "./context.ts";
import { count, flag, type Outcome, operation, USER_ONLY } from "./operation.ts";

type WebState = { running: boolean; url: string | null; pid: number | null } & Outcome;

const PATIENCE = 20_000;
const MOST_STARTS = 8;

/** Undefined when no server is there. Unless it has opened, this returns only once it has gone. */
async function ask(home: Home, request: WebRequest): Promise<WebReply | undefined> {
  const line = await dial<WebReply, WebRequest>(home, WEB_CONTROL);
  if (!line) return undefined;
  let reply: WebReply | undefined;
  line.onMessage = (message) => {
    reply = message;
    if (message.type === "opened") line.close();
  };
  line.send(request);
  if (!(await Promise.race([line.closed, sleep(PATIENCE, true, { ref: false })]))) return reply;
  line.close();
  const find = `ps -A -o pid,stat,args | grep -F ${shellWord(`web.cjs ${home.root}`)}`;
  throw new TowlineError(
    "timeout",
    "The dashboard's server is there, and does not answer. It is safe to kill it.",
    find,
  );
}

async function serve(
  { home, cwd, variables }: Context,
  port: number | undefined,
): Promise<{ url: string; pid: number }> {
  for (let starts = 0; starts < MOST_STARTS; starts++) {
    const reply = await ask(home, { type: "open", shell: { cwd, variables }, build: webBuild(), port });
    if (reply?.type === "opened") return reply;
    if (reply?.type === "failed") throw new TowlineError("refused", reply.message, "towline web");
    await sleep(starts * starts * 10);
    await startService(home, "web", home.webLog);
  }
  throw new TowlineError(
    "internal",
    "The dashboard's server does not start. Its log says why.",
    `tail ${shellWord(home.webLog)}`,
  );
}

/** Without a display, `xdg-open` would start a text browser, which would use the token up. */
function openBrowser(url: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const hasDisplay = env.DISPLAY || env.WAYLAND_DISPLAY;
  const usual =
    process.platform === "darwin" ? "open" : env.WSL_DISTRO_NAME ? "explorer.exe" : hasDisplay && "xdg-open";
  const program = env.BROWSER || usual;
  return new Promise((resolve) => {
    if (!program) return resolve(false);
    spawn(program, [url], { env, detached: true, stdio: "ignore" })
      .once("spawn", () => resolve(true))
      .once("error", () => resolve(false))
      .unref();
  });
}

export const web = operation({
  input: {
    noOpen: flag("Only print the link"),
    port: count("Listen on this port of 127.0.0.1 (default: the last one used, or any that is free)", 1, 65_535),
    stop: flag("Stop the server, and sign every browser out"),
  },
  details:
    "The server runs in the background until --stop. Each call gives a new link, which signs one browser in. What you do in the dashboard runs with this shell's folder and environment.",
  example: "towline web --no-open --port 7070",
  roles: USER_ONLY,
  async run({ noOpen, port, stop }, context): Promise<WebState> {
    const { home, surface, variables } = context;
    if (!surface.serve)
      throw new TowlineError(
        "usage",
        "The dashboard is started and stopped from a command line.",
        "towline web --help",
      );
    if (stop && port) throw new TowlineError("usage", "Give --stop or --port, not both.", "towline web --help");
    if (stop) {
      const wasRunning = await ask(home, { type: "stop" });
      forgetCookies(home);
      const message = wasRunning
        ? "The dashboard has stopped. Plans go on without it."
        : "The dashboard is not running.";
      return { running: false, url: null, pid: null, message, next: null };
    }
    context.createStore();
    const { url, pid } = await context.waitFor(serve(context, port));
    const isOpened = !noOpen && (await openBrowser(url, variables));
    const lines = [
      isOpened
        ? "Opening the dashboard in your browser. If it does not appear, use this link:"
        : "Open the dashboard with this link:",
      `  ${url}`,
      "It works once, within an hour. The server runs until `towline web --stop`.",
    ];
    return { running: true, url, pid, message: lines.join("\n"), next: null };
  },
});
