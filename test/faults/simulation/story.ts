import { createHash } from "node:crypto";
import { ledger } from "./ledger.ts";
import { processesOf } from "./machine/processes.ts";
import { scheduler, takeStep } from "./machine/scheduler.ts";
import { makeProject, PLAN, PLAN_FILE } from "./project.ts";
import { countedTokens, Safety, store } from "./safety.ts";
import { blowsDuring, brewStorm, during, TICK } from "./storm.ts";
import { command, meddle } from "./user.ts";
import { beginSeed, below, chance, count, note, violate, world } from "./world.ts";

const MOST_STEPS = 30_000;
const MOST_FIXES = 12;
/** Longer than any wait of Towline's, after the clock has been set back three times. */
const PATIENCE = 5 * 3_600_000;

/** One seed: a plan is run through a storm, and must then come to its end. */
class Story {
  private readonly project = makeProject();
  private readonly safety = new Safety(this.project);

  async tell() {
    await this.weatherStorm();
    world.faults.clear();
    note("the faults stop");
    await this.recover();
    if (!world.violation) this.checkEnd();
  }

  private async runFor(time: number, isDone = () => false) {
    const limit = world.steady + time;
    while (!world.violation && !isDone()) {
      if (!(await takeStep(limit))) {
        world.steady = Math.max(world.steady, limit);
        return;
      }
      this.safety.check();
      if (scheduler.steps > MOST_STEPS) violate("progress", "it never comes to rest");
    }
  }

  private async ask(line: string) {
    const asked = command(line);
    await this.runFor(PATIENCE, () => !asked.process.isAlive);
    return asked.result;
  }

  private async weatherStorm() {
    const { project } = this;
    command(`run ${PLAN_FILE} --yes${chance(0.7) ? " --detach" : ""}${project.publishes ? " --pr" : ""}`);
    await this.runFor(PATIENCE, () => store.all("SELECT id FROM plans").length > 0);
    brewStorm();
    const ticks = 8 + below(30);
    const happenings = [...blowsDuring(ticks), during(ticks, below(6), () => meddle(project))];
    // The last ticks let the user's second thoughts come.
    for (let tick = 0; tick < ticks + 7; tick++) {
      for (const happen of happenings) happen(tick);
      await this.runFor(TICK);
    }
  }

  /** Nothing more will happen without a person. A controller may stay, to watch the forge. */
  private isAtRest() {
    if (processesOf("host", "command").length > 0) return false;
    return processesOf("controller").length === 0 || store.all("SELECT id FROM plans WHERE moving").length === 0;
  }

  /** The user does only what Towline tells them to. */
  private async recover() {
    for (let fixes = 0; !world.violation; fixes++) {
      await this.runFor(PATIENCE, () => this.isAtRest());
      if (!this.isAtRest()) return violate("progress", `${processesOf("host", "command", "controller")} never ends`);
      const { tasks } = (await this.ask(`plan show ${PLAN}`)) ?? {};
      if (tasks?.length !== this.project.tasks.length) return violate("progress", "the plan cannot be shown");
      const left = tasks.filter(({ status }) => status !== "delivered" && status !== "cancelled");
      if (left.length === 0 && store.all("SELECT id FROM launches WHERE open").length === 0) return;
      const { findings = [] } = (await this.ask("report")) ?? {};
      const offered = [...findings.filter(({ actionable }) => actionable), ...left].flatMap(({ fix }) => fix ?? []);
      const fix = offered.find((each) => !/^towline \w+ (show|logs|context)/.test(each));
      const states = left.map(({ id, status, reason }) => `${id} is ${status} (${reason})`).join("; ");
      if (!fix || fixes === MOST_FIXES) return violate("progress", `${states}; the fixes are: ${offered.join("; ")}`);
      count("fix", `${fix}, since ${states}`);
      await this.ask(fix.slice(fix.lastIndexOf("towline ") + "towline ".length));
    }
  }

  private checkEnd() {
    const { journalled } = ledger.tokens;
    if (countedTokens() < journalled) violate("usage counts once", `${countedTokens()} of ${journalled}`);
    const left = processesOf("agent", "job");
    if (left.length > 0) violate("progress", `${left.join(", ")} is left running`);
  }
}

export async function runSeed(seed: number) {
  beginSeed(seed);
  await new Story().tell();
  const { violation, counts, trace } = world;
  const digest = createHash("sha1").update(trace.join("\n")).digest("hex");
  return { seed, violation, counts, digest, steps: scheduler.steps, trace: violation ? trace : [] };
}

export type Outcome = Awaited<ReturnType<typeof runSeed>>;
