import { expect, type ForgeRig, standInTest, test } from "../support/forge/scenario.ts";
import { eventually, stateOf } from "./contract.ts";
import { clientOf, rigContract } from "./rig-contract.ts";

rigContract(standInTest);

async function open(forge: ForgeRig, branch: string, base = "main", file = branch) {
  const head = await forge.commitTo(branch, { [file]: branch }, { from: base });
  return { head, number: await forge.openPull({ headBranch: branch, base, title: branch, body: "" }) };
}

test("CI is pending while its judge is, and judges a job that is run again", async ({ forge }) => {
  const client = clientOf(forge);
  const { number } = await open(forge, "a");
  const reaches = (checks: object) =>
    eventually(async () => expect(await stateOf(client, number)).toMatchObject({ checks }));
  const held = new Promise<() => void>((started) =>
    forge.ci(() => new Promise((end) => started(() => end({ test: { outcome: "cancelled", log: "Lost" } })))),
  );
  await reaches({ state: "pending" });
  (await held)();
  await reaches({ state: "failed" });

  const job = forge.hosted.checks.find(({ name }) => name === "test")?.id ?? 0;
  expect(await client.jobLog(job)).toBe("Lost");
  forge.ci(() => ({ test: { outcome: "passed" } }));
  await client.rerunJob(job);
  await reaches({ state: "passed" });
  expect(forge.writes).toEqual(["rerun"]);
});

test("the queue merges in order, and ejects what conflicts or fails", async ({ forge }) => {
  const client = clientOf(forge);
  forge.hosted.hasMergeQueue = true;
  const [a, b, c] = [await open(forge, "a"), await open(forge, "b", "main", "a"), await open(forge, "c")];
  for (const { number, head } of [b, a, c]) await client.enqueue(number, head);
  forge.hosted.advanceQueue({ eject: [c.number] });
  expect([...(await client.pullRequestStates([a.number, b.number, c.number])).values()]).toMatchObject([
    { state: "open", queue: { isQueued: false, lastRemoval: "merge_conflict" } },
    { state: "merged" },
    { state: "open", queue: { isQueued: false, lastRemoval: "failed_checks" } },
  ]);
});

test("a child is retargeted when GitHub deletes the merged branch, and closed when a person does", async ({
  forge,
}) => {
  const [a, b] = [await open(forge, "a"), await open(forge, "b", "a"), await open(forge, "c", "b")];
  forge.hosted.deletesMergedBranches = true;
  await forge.mergeByHand(a.number, "merge");
  expect(await forge.branches()).toEqual(["b", "c", "main"]);
  forge.hosted.deletesMergedBranches = false;
  await forge.mergeByHand(b.number, "squash", { deleteBranch: true });
  expect(await forge.pulls()).toMatchObject([{}, { state: "merged", base: "main" }, { state: "closed", base: "b" }]);
});

test("a pull request whose head is pushed into its base is merged", async ({ forge }) => {
  const { number, head } = await open(forge, "a");
  await forge.commitTo("main", { more: "" }, { from: "a" });
  expect(await clientOf(forge).pullRequest(number)).toMatchObject({ state: "merged", mergedCommit: head });
});
