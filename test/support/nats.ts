import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { type Sandbox, until } from "./sandbox.ts";
import { test as scenario } from "./scenario.ts";
import type { Towline } from "./towline.ts";

/** Debian puts it where only root's PATH looks. */
const PROGRAM = existsSync("/usr/sbin/nats-server") ? "/usr/sbin/nats-server" : "nats-server";

/** A real nats-server on loopback, with its data in the sandbox. */
export class NatsServer {
  port = -1;
  private child: ChildProcess;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly flags: string[] = ["--jetstream"],
  ) {}

  get url() {
    return `nats://127.0.0.1:${this.port}`;
  }

  /** After a kill, it comes back on the same port. */
  async start() {
    const args = [
      "--addr",
      "127.0.0.1",
      "--port",
      String(this.port),
      "--store_dir",
      this.sandbox.path("nats"),
      ...this.flags,
    ];
    this.child = spawn(PROGRAM, args, { cwd: this.sandbox.root, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    this.child.stderr.on("data", (text) => {
      log += text;
    });
    await once(this.child, "spawn");
    await until(() => {
      if (this.child.exitCode !== null) throw new Error(log);
      return log.includes("Server is ready");
    });
    this.port = Number(/client connections on [\d.]+:(\d+)/.exec(log)[1]);
    return this;
  }

  async kill() {
    this.child.kill("SIGKILL");
    await once(this.child, "exit");
  }
}

/** Stands between one client and the server. A partition holds all bytes back, and closes nothing. */
export class Wire {
  /** All that has passed, in either direction. */
  readonly seen: Buffer[] = [];
  private held: (() => void)[] | undefined;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((client) => {
    const server = connect(this.target.port, "127.0.0.1");
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      const pass = (act: () => void) => (this.held ? this.held.push(act) : act());
      this.sockets.add(from);
      from
        .setNoDelay()
        .on("error", () => {})
        .on("close", () => pass(() => to.end()));
      from.on("data", (bytes) => this.seen.push(bytes) && pass(() => to.write(bytes)));
    }
  });

  constructor(private readonly target: NatsServer) {}

  get url() {
    return `nats://127.0.0.1:${this.server.address().port}`;
  }

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  cut() {
    this.held ??= [];
  }

  heal() {
    const held = this.held ?? [];
    this.held = undefined;
    for (const act of held) act();
  }

  close() {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}

/** A server, the home that uses it, and the machines that have joined. Each has its own home, HOME and proxy. */
export class Cluster {
  private readonly proxies: Wire[] = [];

  constructor(
    private readonly sandbox: Sandbox,
    private readonly towline: Towline,
    readonly server: NatsServer,
  ) {
    this.configure();
  }

  /** By default the controller's own machine takes no work. */
  configure(nats: object = { slots: 0 }, rest: object = {}) {
    this.sandbox.write("home/towline.yaml", JSON.stringify({ ...rest, nats: { url: this.server.url, ...nats } }));
  }

  /** Its agents and jobs have `$MACHINE`. */
  async join(name: string, { flags = [] as string[], env = {}, lease = "20s" } = {}) {
    const proxy = await new Wire(this.server).start();
    this.proxies.push(proxy);
    const user = this.sandbox.path(`machines/${name}`);
    this.sandbox.write(`${user}/.profile`, "");
    const own = this.towline.with({
      cwd: user,
      env: { HOME: user, TOWLINE_HOME: `${user}/home`, MACHINE: name, ...env },
    });
    const command = own.start("machine", "join", proxy.url, "--name", name, "--lease", lease, ...flags);
    await until(() => {
      if (command.child.exitCode !== null) throw new Error(command.seen.output);
      return /waits for a controller|holds its lease/.test(command.seen.output);
    });
    return {
      ...command,
      name,
      proxy,
      /** Its `machine join`, hosts, agents and jobs. */
      processes: () => this.sandbox.processes(user).map(({ pid }) => pid),
    };
  }

  close() {
    for (const proxy of this.proxies) proxy.close();
  }
}

export const test = scenario.extend<{ cluster: Cluster }>({
  cluster: async ({ sandbox, towline }, use) => {
    const cluster = new Cluster(sandbox, towline, await new NatsServer(sandbox).start());
    await use(cluster);
    cluster.close();
  },
});
