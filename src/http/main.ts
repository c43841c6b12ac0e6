import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { hasCode, messageOf } from "../core/errors.ts";
import { takeLock } from "../store/sqlite.ts";
import { listen } from "../system/channel.ts";
import { Home } from "../system/home.ts";
import { announceStart } from "../system/programs.ts";
import { type Shell, WEB_CONTROL, type WebReply, type WebRequest, webBuild } from "../system/web-control.ts";
import { changeWebMemory, readWebMemory } from "../system/web-memory.ts";
import { app } from "./app.ts";
import { Tokens } from "./tokens.ts";

const LOCK_WAIT = 500;
/** How long a server waits for the command that started it. */
const UNASKED = 60_000;

/** The last port is tried first, so that open pages and tunnels still lead here. */
async function listenOn(
  home: Home,
  wanted: number | undefined,
  handler: Parameters<typeof getRequestListener>[0],
): Promise<number> {
  // Octokit shares this process, and must keep the standard Request and Response.
  const server = createServer(getRequestListener(handler, { overrideGlobalObjects: false }));
  const bind = (port: number): Promise<unknown> => once(server.listen(port, "127.0.0.1"), "listening");
  await (wanted ? bind(wanted) : bind(readWebMemory(home).port).catch(() => bind(0)));
  const address = server.address();
  const port = typeof address === "object" && address ? address.port : 0;
  changeWebMemory(home, { port });
  return port;
}

async function main(home: Home): Promise<void> {
  const lock = takeLock(home.webLock, LOCK_WAIT);
  if (!lock) return;
  const build = webBuild();
  const tokens = new Tokens(readWebMemory(home).cookies, (cookies) => changeWebMemory(home, { cookies }), Date.now);
  let shell: Shell;
  let listening: Promise<number> | undefined;
  const { fetch } = app(home, tokens, () => shell);

  const answer = async (request: WebRequest): Promise<WebReply> => {
    if (request.type !== "open" || request.build !== build) return { type: "leaving" };
    shell = request.shell;
    listening ??= listenOn(home, request.port, fetch);
    const port = await listening;
    if (port !== (request.port ?? port)) return { type: "leaving" };
    return { type: "opened", url: `http://127.0.0.1:${port}/?token=${tokens.mint()}`, pid: process.pid };
  };
  const leave = (): void => {
    control.close();
    lock.release();
    process.exit();
  };
  const control = await listen<WebRequest, WebReply>(home, WEB_CONTROL, (caller) => {
    caller.onMessage = async (request) => {
      const reply = await answer(request).catch((error: unknown): WebReply => {
        const why = hasCode(error, "EADDRINUSE")
          ? "another program has that port. Give another --port, or none"
          : messageOf(error);
        return { type: "failed", message: `The dashboard cannot start: ${why}.` };
      });
      caller.send(reply);
      if (reply.type !== "opened") setImmediate(leave);
    };
  });
  setTimeout(() => listening ?? leave(), UNASKED);
  announceStart();
}

void main(new Home(process.argv[2] ?? ""));
