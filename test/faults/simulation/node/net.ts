import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import { entryAt, File, place, remove } from "../machine/disk.ts";
import { End } from "../machine/pipe.ts";
import { changingCall, systemCall } from "../machine/processes.ts";
import { schedule } from "../machine/scheduler.ts";

/** A socket's file outlives a process that is killed. */
class SocketFile extends File {
  constructor(readonly server: Server) {
    super();
  }
}

class Server extends EventEmitter {
  readonly owner = systemCall();
  private path = "";

  constructor(readonly accept?: (socket: End) => void) {
    super();
  }

  /** Every port is free. */
  listen(address: string | number, ...rest) {
    changingCall();
    if (typeof address === "string") {
      this.path = resolve(this.owner.cwd, address);
      place(this.path, new SocketFile(this));
    }
    schedule(this.owner, 0, rest.at(-1));
    return this;
  }

  close(done?: () => void) {
    changingCall();
    if (this.path) remove(this.path);
    this.path = "";
    if (done) schedule(this.owner, 0, done);
  }
}

export const createServer = (accept?: (socket: End) => void) => new Server(accept);

export function connect(path: string) {
  const caller = systemCall();
  const server = (entryAt(path) as SocketFile | undefined)?.server;
  if (!server?.owner.isAlive) {
    const refused = new EventEmitter();
    schedule(caller, 0.1, () => refused.emit("error", new Error("ECONNREFUSED")));
    return refused;
  }
  const [near, far] = End.pair(caller, server.owner, { isSocket: true });
  schedule(caller, 0, () => near.emit("connect"));
  schedule(server.owner, 0, () => server.accept(far));
  return near;
}
