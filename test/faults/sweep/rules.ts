import { existsSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { connect } from "../../../src/store/sqlite.ts";
import { until } from "../../support/sandbox.ts";
import { statuses } from "../../support/towline.ts";
import type { Ending } from "./story.ts";
import type { World } from "./world.ts";

const taskOf = (turn: string) => turn.split(".")[0];
const repeated = (names: string[]) => names.filter((name, index) => names.indexOf(name) !== index);

/** What must hold after every scene. */
export async function expectSafe(world: World) {
  const { sandbox, towline, checkout } = world;
  expect(repeated(sandbox.lines("started")), "turns that began twice").toEqual([]);
  expect(sandbox.lines("overlaps"), "worktrees with two writers").toEqual([]);
  expect(repeated(sandbox.lines("heard")), "messages that arrived twice").toEqual([]);
  checkout.expectUntouched();
  for (const { id, status } of (await towline.json("plan", "show")).data.tasks)
    if (status === "delivered" || status === "landed") await expectDelivered(world, id);
  if (world.rig) await expectWrittenOnce(world);
}

async function expectDelivered({ sandbox, repo, towline, rig }: World, id: string) {
  const { status, branch, head, parent, evidence } = await towline.task(id);
  expect(evidence, `the evidence of ${id}`).toMatchObject({ head, parent, verdict: "verified" });
  expect(sandbox.lines("checked"), `the trees that were checked, for ${id}`).toContain(repo.head(`${head}^{tree}`));
  expect(repo.head(branch), branch).toBe(head);
  const own = sandbox.lines("finished").filter((turn) => id.endsWith(`/${taskOf(turn)}`));
  expect(repo.files(head), `the files of ${id}`).toEqual(expect.arrayContaining(own));
  if (status === "landed")
    for (const file of own) expect(await (rig ?? repo).show("main", file), `${file} in the base`).toBe(file);
  else if (rig) expect(await rig.pulls()).toContainEqual(expect.objectContaining({ head, state: "open" }));
}

async function expectWrittenOnce({ sandbox, forge }: World) {
  expect(sandbox.lines("forced"), "forced pushes").toEqual([]);
  expect(repeated((await forge.pulls()).map(({ headBranch }) => headBranch)), "second pull requests").toEqual([]);
  for (const { number, comments } of forge.hosted.issues)
    expect(comments.length, `the notes on #${number}`).toBeLessThanOrEqual(1);
  for (const { comments } of forge.hosted.pulls.flatMap(({ threads }) => threads))
    expect(comments.length, "a review comment and its replies").toBeLessThanOrEqual(2);
}

/** What must hold once the story is over. */
export async function expectEnding(world: World, ending: Ending) {
  const { sandbox, repo, towline, checkout, rig } = world;
  expect(statuses((await towline.json("plan", "show")).data)).toEqual(ending.statuses);
  // An open pull request is watched for as long as it is open.
  if (rig?.hosted.pulls.some(({ state }) => state === "open")) await towline.ok("controller", "stop");
  await until(() => sandbox.processes().length === 0).catch(() => {});
  expect(sandbox.processes(), "processes that are left").toEqual([]);

  const turns = Object.entries(ending.turns).flatMap(([task, count]) => Array(count).fill(task));
  expect(sandbox.lines("finished").map(taskOf).sort(), "finished turns").toEqual(turns.sort());
  expect(sandbox.lines("heard").sort(), "messages that arrived").toEqual(world.said);
  const { messages } = await towline.ok("message", "list");
  expect(messages.map(({ state }: { state: string }) => state)).toEqual(world.said.map(() => "delivered"));
  const kept = repo.git("log", "--all", "-m", "--format=", "--name-only").split("\n");
  expect(kept, "the files in the user's repository").toEqual(expect.arrayContaining(sandbox.lines("written")));

  const merges = rig?.writes.filter((kind) => kind === "merge" || kind === "enqueue").length ?? 0;
  expect(checkout.moves + merges, "moves of the base").toBe(ending.landings ?? 0);
  // A forge that turns a repeated write down would otherwise hide it.
  expect([...new Set(rig?.refused)], "writes that the forge refused").toEqual(ending.refusals ?? []);
  expectNothingHalfDone(world);
}

function expectNothingHalfDone({ sandbox }: World) {
  const store = connect(sandbox.path("home/towline.db"), 1000);
  try {
    expect(store.prepare("SELECT purpose FROM launches WHERE open").all(), "open launches").toEqual([]);
    expect(store.prepare("SELECT id FROM locks").all(), "locked resources").toEqual([]);
    const worktrees = store.prepare("SELECT path, removed, owed, warning FROM worktrees").all();
    const untidy = worktrees.filter(
      ({ path, removed, owed, warning }) => owed || warning || (removed && existsSync(path)),
    );
    expect(untidy, "worktrees that were left half done").toEqual([]);
  } finally {
    store.close();
  }
  expect(readFileSync(sandbox.path("home/controller.log"), "utf8"), "the controller's errors").toBe("");
}
