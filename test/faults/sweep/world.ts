import { expect } from "vitest";
import { shellWord } from "../../../src/core/text.ts";
import type { StandInRig } from "../../support/forge/stand-in-rig.ts";
import type { Repo } from "../../support/repo.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import type { Towline } from "../../support/towline.ts";
import { Checkout } from "./checkout.ts";
import type { Crashes } from "./crashes.ts";

/** A host may start the next controller before the command does, and has no token to hand it. */
const LACKS_TOKEN = /holds no token/;
const MOST_TRIES = 5;

/** What a story plays in. Its agents, checks and forge keep their own record, for the rules to be judged by. */
export class World {
  readonly checkout: Checkout;
  /** The texts of the messages that were sent. */
  readonly said: string[] = [];
  /** Logs the tree that it ran on. */
  readonly check: string;

  constructor(
    readonly sandbox: Sandbox,
    readonly repo: Repo,
    readonly towline: Towline,
    readonly crashes: Crashes,
    readonly rig?: StandInRig,
  ) {
    this.checkout = new Checkout(repo);
    this.check = sandbox.log("checked", "$(git rev-parse HEAD^{tree})");
    // Only what comes over HTTP has a user, and that is Towline's.
    const isForced = `[ -n "$REMOTE_USER" ] && git cat-file -e $2 && git cat-file -e $3 && ! git merge-base --is-ancestor $2 $3`;
    const hook = `#!/bin/sh\nif ${isForced}; then ${sandbox.log("forced", "$1")}; fi 2>/dev/null\n`;
    if (rig) sandbox.write(`${rig.hosted.dir}/hooks/update`, hook, 0o755);
  }

  get forge() {
    if (!this.rig) throw new Error("This story has no forge.");
    return this.rig;
  }

  /** A worker that writes a file of its own in each turn, and then runs `more`. */
  agent(more = ":") {
    const { sandbox } = this;
    const last = `${shellWord(sandbox.path("signals"))}/$TOWLINE_TASK.pid`;
    return `turn=$TOWLINE_TASK.$TOWLINE_ATTEMPT; ${sandbox.log("started", "$turn")}
      last=$(cat ${last} 2>/dev/null); echo $$ > ${last}
      if [ -n "$last" ] && kill -0 $last 2>/dev/null && ! grep -qs zombie /proc/$last/status; then ${sandbox.log("overlaps")}; fi
      heard=$(grep ^Say); echo $turn > $turn; ${sandbox.log("written", "$turn")}
      ${more}
      [ -z "$heard" ] || ${sandbox.log("heard", "$heard")}; ${sandbox.log("finished", "$turn")}`;
  }

  plan(settings: Parameters<Repo["plan"]>[0]) {
    return this.repo.plan({ run: this.agent(), checks: [this.check], ...settings });
  }

  /** Runs a command that must succeed through the crashes. It starts each next controller itself. */
  async do(...args: string[]) {
    for (let tries = 1; ; tries++) {
      const { code, error, data } = await this.towline.json(...args);
      const lacksToken = LACKS_TOKEN.test(JSON.stringify([error, data]));
      if (lacksToken && tries < MOST_TRIES) {
        await this.towline.ok("plan", "start");
        continue;
      }
      expect({ code, error, stuck: error && data?.tasks }, `${args.join(" ")}: ${error?.message}`).toEqual({ code: 0 });
      return data;
    }
  }

  /** Waits until nothing more can move. */
  settle() {
    return this.do("plan", "show", "--watch");
  }

  /** Has the repository and the forge read again, and waits for all that follows. */
  async wake() {
    await this.do("plan", "start");
    return this.settle();
  }

  send(task: string, ...flags: string[]) {
    const text = `Say ${this.said.length + 1}`;
    this.said.push(text);
    return this.do("send", task, text, ...flags);
  }

  /** Leaves a file in a task's worktree, as a person would. */
  async leaveFile(task: string, name: string) {
    this.sandbox.write(`${(await this.towline.task(task)).worktree}/${name}`, name);
    this.sandbox.write("signals/written", [...this.sandbox.lines("written"), name, ""].join("\n"));
  }
}
