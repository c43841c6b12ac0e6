import { expect } from "vitest";
import { addTracker, useAgent, wake } from "../../pulls/support.ts";
import { until } from "../../support/sandbox.ts";
import { finding, findings, found, isDone, saying, type World } from "../case.ts";

async function published({ forge, repo, towline }: World, { queue = false } = {}) {
  forge.hosted.hasMergeQueue = queue;
  await towline.run(repo.plan({ run: 'echo "$TOWLINE_ATTEMPT" > a.txt', tasks: ["a"] }), "--pr");
  return forge.hosted.pull(1);
}

/** A person arms it on the forge, and the watch sees that. */
async function armed(world: World) {
  const pull = Object.assign(await published(world), { isDraft: false, autoMerge: true });
  await wake(world.towline);
  return pull;
}

export const FORGE = [
  finding("gate", "one that two tasks wait at", async ({ forge, towline }) => {
    useAgent(forge);
    await forge.addIssue({ title: "Outside" });
    for (const title of ["One", "Two"]) await forge.addIssue({ title, body: "Depends on #1" });
    await towline.json("run", "--issues", "2,3");
    const sees = {
      actionable: true,
      evidence: saying("#1, which is open"),
      fix: expect.stringMatching(/^towline task release \S+ && towline task release \S+$/),
    };
    return { sees };
  }),
  finding("drift", "a tracker that has gained a member", async ({ forge, towline }) => {
    useAgent(forge);
    const tracker = await addTracker(forge, ["One"]);
    const { id } = await towline.ok("run", "--issue", tracker);
    await forge.addIssue({ title: "Late" });
    await forge.editIssue(Number(tracker), { body: "- [ ] #1\n- [ ] #4" });
    await wake(towline, id);
    return {
      sees: { actionable: true, evidence: saying("#4 is new"), fix: saying("--yes") },
      after: isDone(towline, id),
    };
  }),
  finding("drift", "the issue of a task that has started", async ({ forge, towline }) => {
    useAgent(forge, 'echo "$TOWLINE_ATTEMPT" > a.txt');
    const { id } = await towline.ok("run", "--issue", await addTracker(forge, ["One"]));
    await forge.editIssue(1, { body: "Something else" });
    await wake(towline, id);
    return { sees: { actionable: true, since: null, fix: saying("--edit") }, after: isDone(towline, id) };
  }),
  finding("question", "a cycle in the issues", async ({ forge, towline }) => {
    useAgent(forge);
    const { data } = await towline.json("run", "--issue", await addTracker(forge, ["Depends on #2", "Depends on #1"]));
    return {
      sees: { actionable: true, fix: "towline answer 1 1", tasks: [saying("1"), saying("2")] },
      after: isDone(towline, data.id),
    };
  }),
  finding("delivery", "a review comment", async (world) => {
    await published(world);
    await world.forge.review(1, "maintainer", "a.txt", "Please rename this");
    return {
      sees: { actionable: true, fix: "towline task retry p/a", evidence: saying("1 review comment") },
      after: isDone(world.towline),
    };
  }),
  finding("forge-paused", "an outage, with one row for all its tasks", async ({ forge, repo, towline }) => {
    forge.fail("create-pull");
    await towline.run(repo.plan({ tasks: ["a", "b"] }), "--pr", "--detach");
    return { sees: { actionable: false, fix: null, tasks: ["p/a", "p/b"], waiting: saying("tried again at") } };
  }),
  finding("forge-paused", "a token that is refused", async ({ forge, repo, towline }) => {
    forge.hub.trap("pulls/create", { status: 401, body: { message: "Bad credentials" } }, 1);
    await towline.runStuck(repo.plan({ tasks: ["a"] }), "--pr");
    return {
      sees: { actionable: true, fix: "towline plan start p", evidence: saying("Bad credentials") },
      after: isDone(towline),
    };
  }),
  finding("unwatched", "pull requests that nobody watches", async (world) => {
    await published(world);
    await world.towline.ok("controller", "stop");
    const [, review] = await findings(world.towline);
    expect(review).toMatchObject({ kind: "delivered", evidence: saying(`${world.forge.htmlUrl}/pull/1`) });
    return { sees: { actionable: true, fix: "towline plan start p" } };
  }),
  finding("landing-queued", "read fresh, though entering the queue has cleared its flag", async (world) => {
    const { forge, towline } = world;
    const pull = await published(world, { queue: true });
    await towline.ok("controller", "stop");
    forge.hosted.enqueue(Object.assign(pull, { isDraft: false, autoMerge: true }));
    const [reads, writes] = [forge.hub.requests.length, forge.writes.length];
    await towline.ok("report");
    expect(forge.hub.requests.slice(reads).filter((name) => name === "query")).toHaveLength(1);
    expect(forge.writes).toHaveLength(writes);
    return {
      sees: { actionable: false, fix: null, evidence: saying('in the state "queued"') },
      besides: ["unwatched"],
    };
  }),
  finding("landing-armed", "by a person", async (world) => {
    await armed(world);
    return { sees: { actionable: false, fix: null, evidence: saying("auto-merge armed") } };
  }),
  finding("landing-checks", "with no entry and no flag, while a required check runs", async (world) => {
    const pull = await armed(world);
    await world.forge.require(["build"]);
    await world.forge.setCheck(pull.head, "build", "pending");
    pull.autoMerge = false;
    return { sees: { actionable: false, fix: null, evidence: saying("required checks: build") } };
  }),
  finding("landing-dropped", "out of the merge queue", async (world) => {
    const { forge, towline } = world;
    const pull = await published(world, { queue: true });
    const landing = towline.json("land");
    await found(towline, "landing-queued");
    forge.hosted.advanceQueue({ eject: [1] });
    await landing;
    const mend = () => void until(() => pull.isQueued).then(() => forge.hosted.advanceQueue());
    return {
      sees: { actionable: true, fix: "towline land p/a", evidence: saying("failed_checks") },
      mend,
      after: () => towline.reaches("a", "landed"),
    };
  }),
  finding("landing-unreadable", "which is not taken for a drop", async (world) => {
    (await armed(world)).autoMerge = false;
    world.forge.fail("*");
    return { sees: { actionable: false, fix: null, evidence: saying("its state is unknown") } };
  }),
];
