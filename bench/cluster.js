import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLI, inScratch, until } from "./support.js";

/** Debian puts it where only root's PATH looks. */
const SERVER = existsSync("/usr/sbin/nats-server") ? "/usr/sbin/nats-server" : "nats-server";

/** Gives `work` a scratch home that takes no work itself, and a real nats-server on loopback. */
export function inCluster(work) {
  return inScratch(async ({ root, options }) => {
    const children = [];
    const start = async (program, args, where, ready) => {
      const child = spawn(program, args, { ...where, stdio: ["ignore", "pipe", "pipe"] });
      await once(child, "spawn");
      children.push({ child, exited: once(child, "exit") });
      let output = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
      await until(`${program} to be ready`, () => {
        if (child.exitCode !== null) throw new Error(output);
        return ready.test(output);
      });
      return output;
    };
    const towline = async (...args) => (await promisify(execFile)(process.execPath, [CLI, ...args], options)).stdout;
    try {
      const flags = ["--jetstream", "--addr", "127.0.0.1", "--port", "-1", "--store_dir", join(root, "nats")];
      const log = await start(SERVER, flags, options, /Server is ready/);
      const url = `nats://${/client connections on (\S+)/.exec(log)[1]}`;
      const settings = { keepAwake: false, nats: { url, slots: 0 } };
      writeFileSync(join(options.env.TOWLINE_HOME, "towline.yaml"), JSON.stringify(settings));
      const joinMachine = (name, slots) => {
        const cwd = join(root, name);
        mkdirSync(cwd);
        const env = { PATH: options.env.PATH, HOME: cwd, TOWLINE_HOME: join(cwd, "home") };
        const args = [CLI, "machine", "join", url, "--name", name, "--slots", `${slots}`];
        return start(process.execPath, args, { cwd, env }, /waits for a controller|holds its lease/);
      };
      return await work({ root, options, url, towline, joinMachine });
    } finally {
      for (const { child, exited } of children.toReversed()) {
        child.kill();
        await exited;
      }
    }
  });
}
