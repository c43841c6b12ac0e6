import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { BOUNDARIES, type Boundary, EFFECTS } from "../../src/core/effects.ts";
import { CRASH_FOLDER } from "../../src/system/crash-points.ts";
import { test as testOnForge } from "../support/forge/scenario.ts";
import type { StandInRig } from "../support/forge/stand-in-rig.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { expect, type Repo, test } from "../support/scenario.ts";
import { Towline } from "../support/towline.ts";
import { ROOT, SweepBuild } from "./sweep/build.ts";
import { Crashes } from "./sweep/crashes.ts";
import { expectEnding, expectSafe } from "./sweep/rules.ts";
import { ARCHIVE } from "./sweep/stories/archive.ts";
import { MAIL } from "./sweep/stories/mail.ts";
import { PULLS } from "./sweep/stories/pulls.ts";
import { STACKS } from "./sweep/stories/stacks.ts";
import { WORK } from "./sweep/stories/work.ts";
import type { Story } from "./sweep/story.ts";
import { World } from "./sweep/world.ts";

/** The longest go first. */
const STORIES = [...PULLS, ...STACKS, ...ARCHIVE, ...MAIL, ...WORK];
const PATIENCE = { timeout: 900_000 };

let build: SweepBuild;
beforeAll(() => {
  build = new SweepBuild();
  return build.make();
});
afterAll(() => build.remove());

async function tell({ scenes, ending }: Story, boundary: Boundary, sandbox: Sandbox, repo: Repo, forge?: StandInRig) {
  const crashes = new Crashes(sandbox, boundary);
  const world = new World(sandbox, repo, Towline.install(sandbox, repo.root, build.cli), crashes, forge);
  for (const scene of scenes) {
    crashes.arm(scene.crashes);
    await scene.play(world);
    await crashes.struck();
    await expectSafe(world);
  }
  await expectEnding(world, ending);
}

test("every effect of the table has a story", () => {
  const swept = new Set(STORIES.flatMap(({ scenes }) => scenes.flatMap(({ crashes }) => crashes)));
  expect([...swept].sort()).toEqual(Object.keys(EFFECTS).sort());
});

test("the released bundle has no trace of the crash points", () => {
  const traces = [CRASH_FOLDER, "CRASH_POINTS", "}.before`", "}.after`", "}.hit`"];
  const tracesIn = (dist: string) => {
    const names = readdirSync(dist, { recursive: true, encoding: "utf8" }).filter((name) => /\.c?js$/.test(name));
    expect(names).toEqual(expect.arrayContaining(["controller.cjs", "host.cjs"]));
    const code = names.map((name) => readFileSync(join(dist, name), "utf8")).join("");
    return traces.filter((trace) => code.includes(trace));
  };
  expect(tracesIn(build.dist)).toEqual(traces.filter((trace) => trace !== "CRASH_POINTS"));
  expect(tracesIn(join(ROOT, "dist"))).toEqual([]);
});

describe.concurrent("the rules hold", () => {
  for (const story of STORIES) {
    for (const boundary of BOUNDARIES) {
      const name = `killed ${boundary} each act${story.onForge ? " on a forge" : ""}: ${story.name}`;
      if (story.onForge)
        testOnForge(name, PATIENCE, ({ sandbox, repo, forge }) => tell(story, boundary, sandbox, repo, forge));
      else test(name, PATIENCE, ({ sandbox, repo }) => tell(story, boundary, sandbox, repo));
    }
  }
});
