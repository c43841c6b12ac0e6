import { readFileSync, rmSync } from "node:fs";
import { messageOf } from "../core/errors.ts";
import type { HostEvent } from "../core/launch.ts";
import { takeSnapshot } from "../git/snapshot.ts";
import { Home } from "../system/home.ts";
import { announceStart } from "../system/programs.ts";
import { claimLaunch } from "./claim.ts";
import { watchLease } from "./fence.ts";
import { Host } from "./host.ts";
import { Journal } from "./journal.ts";
import { Link } from "./link.ts";
import type { LaunchSpec } from "./protocol.ts";
import { doWork } from "./work.ts";
import { Obstacle, tidyAfterWriter } from "./workplace.ts";

/** A host on standby waits here. Undefined when the controller went before it had sent the whole of it. */
function readSpec(): LaunchSpec | undefined {
  try {
    return JSON.parse(readFileSync(0, "utf8"));
  } catch {
    return undefined;
  }
}

/** No controller may ever ask for this work. If one does, it takes a snapshot of its own. */
async function saveAfterLapse(host: Host): Promise<void> {
  if (host.worktree.state !== "ours") return;
  tidyAfterWriter(host);
  await takeSnapshot(host.worktree).catch(() => {});
}

async function main(home: Home): Promise<void> {
  const spec = readSpec();
  if (!spec || !claimLaunch(home.launch(spec.id))) return;
  const folder = home.launch(spec.id);
  const journal = new Journal(folder);
  const link = new Link(home, spec);
  const record = (event: HostEvent): void => {
    journal.append(event);
    if (event.type !== "spawned") link.journalGrew();
  };
  const host = new Host(spec, home, record);

  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    stopping ??= host.stop();
  };
  const signalled = new Promise<void>((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve)).then(stop);
  await link.open((command) => (command.type === "stop" ? stop() : host.inbox.take(command)));
  let lapse: string | undefined;
  if (spec.term)
    watchLease(home, spec.term, () => {
      lapse = "Its machine could not renew its lease, and stopped it.";
      stop();
    });
  announceStart();

  try {
    await doWork(host);
  } catch (error) {
    if (!host.stopped) {
      const message = host.redact(messageOf(error));
      record({ type: "obstacle", cause: error instanceof Obstacle ? error.obstacle : { kind: "error", message } });
    }
    // Whatever went wrong, nothing of this launch may be running once it has ended.
    await host.endProcesses();
  }
  await stopping;
  host.inbox.close();
  if (lapse && spec.work.kind === "attempt") await saveAfterLapse(host);
  record({ type: "ended", how: host.stopped ? "stopped" : "done", lapse });
  await Promise.race([link.linger(), signalled]);
  rmSync(home.socket(spec.id), { force: true });
}

void main(new Home(process.argv[2] ?? "")).then(() => process.exit());
