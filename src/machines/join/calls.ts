import { LAUNCH_MARKER } from "../../system/process-tree.ts";
import { type RelayedCall, type RelayedOutput, relayFailure } from "../../system/relay.ts";
import { newId } from "../nats/link.ts";
import type { Commands } from "./commands.ts";

const PATIENCE = 60_000;

/** Passes workers' commands to their controllers, and the output back. */
export class Calls {
  private readonly open = new Map<string, (output: RelayedOutput) => void>();

  constructor(private readonly homes: () => Iterable<Commands>) {}

  pass({ args, variables }: RelayedCall): Promise<RelayedOutput> {
    const [launch = ""] = variables[LAUNCH_MARKER]?.split(".") ?? [];
    const id = newId();
    const silence = relayFailure("The controller has not answered, so the command's outcome is unknown.");
    return new Promise<RelayedOutput>((resolve) => {
      this.open.set(id, resolve);
      setTimeout(resolve, PATIENCE, silence).unref();
      // A worker can be quicker than its controller's wish to follow it, so each home is asked. Only one knows the launch.
      for (const home of this.homes())
        home.emit({ type: "call", id, launch, args, variables }).catch(() => resolve(silence));
    }).finally(() => this.open.delete(id));
  }

  answer(id: string, output: Omit<RelayedOutput, "type">): void {
    this.open.get(id)?.({ type: "output", ...output });
  }
}
