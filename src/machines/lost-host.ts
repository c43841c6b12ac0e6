import { join } from "node:path";
import { commandResult } from "../agents/command.ts";
import { type Claim, isFromThisBoot } from "../host/claim.ts";
import { Journal } from "../host/journal.ts";
import { readLog } from "../host/log.ts";
import { LAUNCH_FILES } from "../host/protocol.ts";
import { turnEnd } from "../host/turn-end.ts";
import { effect } from "../system/effect.ts";
import { readIfPresent } from "../system/files.ts";
import { endTree } from "../system/process-tree.ts";

/** Does what a dead host left undone: ends its processes, and ends its journal with what can still be learned. */
export async function closeLostLaunch(id: string, folder: string, owner: Claim, offset: number): Promise<void> {
  const { journal, events } = Journal.takeOver(folder, offset);
  if (events.some(({ type }) => type === "ended")) return;

  // Read before anything is signalled, since a program that is asked to end may well exit with 0.
  const exit = readIfPresent(join(folder, LAUNCH_FILES.exit))?.trim();
  const started = events.find((event) => event.type === "turn-started");
  if (started && !events.some(({ type }) => type === "turn-ended")) {
    // A command's launch is the receipt for its packet, and its exit proves the launch.
    if (exit && !events.some(({ type }) => type === "received")) journal.append({ type: "received" });
    const log = join(folder, LAUNCH_FILES.transcript);
    const result = exit
      ? commandResult({ exitCode: Number(exit), output: readLog(log) })
      : ({ outcome: "died", message: "Its host died." } as const);
    journal.append({ type: "turn-ended", turn: turnEnd(result, started.command, log, []) });
  }
  if (isFromThisBoot(owner)) {
    await effect("host.end-lost", () =>
      endTree({ marker: id, leaders: [owner, ...events.filter((event) => event.type === "spawned")] }),
    );
  }
  journal.append({ type: "ended", how: "lost" });
}
