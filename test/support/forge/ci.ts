import type { ForgeRig, Outcome, Pull } from "./rig.ts";

export type Verdicts = Record<string, { outcome: Outcome; log?: string }>;

/** `read` gives a file at the head, or undefined where there is none. */
export type Judge = (run: {
  pull: Pull;
  head: string;
  read(file: string): Promise<string | undefined>;
}) => Verdicts | Promise<Verdicts>;

/** Pending until every verdict on a head is in, so that nobody sees half of them. A judge may give its outcome. */
export const WHOLE_RUN = "ci";

/** Judges each new head of an open pull request. It has no timer: the rig tells it when something has changed. */
export class Ci {
  private readonly judged = new Set<string>();
  private readonly faults: unknown[] = [];
  private last: Promise<unknown> = Promise.resolve();
  private isLookDue = false;
  private isStopped = false;

  constructor(
    private readonly rig: ForgeRig,
    public judge: Judge,
  ) {}

  look() {
    if (this.isLookDue) return;
    this.isLookDue = true;
    this.inTurn(async () => {
      this.isLookDue = false;
      for (const pull of await this.rig.pulls()) {
        if (pull.state !== "open" || this.judged.has(pull.head)) continue;
        this.judged.add(pull.head);
        await this.rig.setCheck(pull.head, WHOLE_RUN, "pending");
        this.run(pull);
      }
    });
  }

  rerun(commit: string, name: string) {
    this.inTurn(async () => {
      const pull = (await this.rig.pulls()).find(({ head }) => head === commit);
      if (pull) this.run(pull, name);
    });
  }

  /** It does not wait for a judge, which a test may be holding. */
  async stop() {
    this.isStopped = true;
    await this.last;
    if (this.faults.length > 0) throw this.faults[0];
  }

  private async run(pull: Pull, only?: string) {
    const { head } = pull;
    const read = (file: string) => this.rig.show(head, file).catch(() => undefined);
    try {
      const { [WHOLE_RUN]: whole = { outcome: "passed" }, ...rest } = await this.judge({ pull, head, read });
      const verdicts: Verdicts = { ...rest, [WHOLE_RUN]: whole };
      for (const [name, { outcome, log }] of Object.entries(verdicts))
        if (name === (only ?? name)) this.inTurn(() => this.rig.setCheck(head, name, outcome, log));
    } catch (error) {
      this.faults.push(error);
    }
  }

  private inTurn(step: () => Promise<unknown>) {
    this.last = this.last.then(() => this.isStopped || step()).catch((error) => this.faults.push(error));
  }
}
