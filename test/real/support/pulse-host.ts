import { advance, type HostEvent } from "../../../src/core/launch.ts";
import type { Pulse } from "../../../src/core/pulse.ts";
import { Git } from "../../../src/git/git.ts";
import { Calls } from "../../../src/host/calls.ts";

/** The real host's record of tool calls, with a list in place of the journal. */
export class PulseHost extends Calls {
  readonly journal: HostEvent[];
  protected readonly noteInterrupt: () => void;

  constructor(worktree: string, env: Record<string, string>) {
    const journal: HostEvent[] = [{ type: "pulse-began", at: Date.now() }];
    let interrupted = false;
    super({
      git: Git.atWorktree(worktree, env),
      record: (event) => journal.push({ at: Date.now(), ...event }),
      redact: (text) => text,
      isInterrupted: () => interrupted,
    });
    this.journal = journal;
    this.noteInterrupt = () => {
      interrupted = true;
    };
  }

  get pulse(): Pulse {
    return this.journal.reduce(advance, { jobs: [] }).pulse as Pulse;
  }

  /** Every state that an open call has moved to, in order. */
  get states(): string[] {
    return this.journal.flatMap((event) => (event.type === "call-state" ? [event.state] : []));
  }
}
