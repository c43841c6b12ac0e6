import { rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { cutToDepth } from "../core/shallow.ts";
import type { Home } from "./home.ts";

const LONGEST_SOCKET_PATH = 100;

/** JSON lines over a socket in the home. Both ends are Towline's own, and ignore the types that they do not know. */
export class Channel<In, Out> {
  readonly closed: Promise<void>;
  onMessage: (message: In) => void = () => {};

  constructor(private readonly socket: Socket) {
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    socket.on("error", () => socket.destroy());
    let pending = "";
    socket.setEncoding("utf8").on("data", (text: string) => {
      const lines = (pending + text).split("\n");
      pending = lines.pop() ?? "";
      for (const line of lines) this.receive(line);
    });
  }

  private receive(line: string): void {
    let message: unknown;
    try {
      message = cutToDepth(JSON.parse(line));
    } catch {}
    if (message && typeof message === "object" && "type" in message) this.onMessage(message as In);
    else this.socket.destroy();
  }

  /** Whether the other end has stopped reading, as a suspended process does. */
  get congested(): boolean {
    return this.socket.writableNeedDrain;
  }

  send(message: Out): void {
    if (this.socket.writable) this.socket.write(`${JSON.stringify(message)}\n`);
  }

  close(): void {
    this.socket.destroySoon();
  }
}

/** The caller's working directory must be the home, and the name must be the caller's to take. */
export function listen<In, Out>(
  home: Home,
  name: string,
  accept: (channel: Channel<In, Out>) => void,
): Promise<Server> {
  rmSync(home.socket(name), { force: true });
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => accept(new Channel(socket)));
    server.once("error", reject).listen(home.socket(name), () => resolve(server));
  });
}

/** Undefined when nothing is listening. */
export function dial<In, Out>(home: Home, name: string): Promise<Channel<In, Out> | undefined> {
  return new Promise((resolve) => {
    const socket = openSocket(home, name);
    if (!socket) return resolve(undefined);
    socket.once("error", () => resolve(undefined)).once("connect", () => resolve(new Channel(socket)));
  });
}

function openSocket(home: Home, name: string): Socket | undefined {
  const path = join(home.root, home.socket(name));
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return connect(path);
  // The path is resolved before `connect` returns, so nothing else runs in the other folder.
  const previous = process.cwd();
  try {
    process.chdir(home.root);
    return connect(home.socket(name));
  } catch {
    return undefined;
  } finally {
    process.chdir(previous);
  }
}
