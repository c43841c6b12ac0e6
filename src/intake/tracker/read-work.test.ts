import { expect, test } from "vitest";
import { idProblem } from "../ids.ts";
import { DONE, DROPPED, fakeReader, MISSING, PULL, read, ref, summarize } from "./fixtures/forge.ts";
import { identityOf, taskIdOf } from "./identity.ts";
import { readWork } from "./read-work.ts";

test("a need carries its line, or the native link that repeats it", async () => {
  const work = await read({
    body: "- #11\n- [x] #12 **after** #11\n- #13 after #11",
    issues: { 13: { blockers: [11] } },
  });
  const link = "https://forge.test/acme/notes/issues/13 is blocked by https://forge.test/acme/notes/issues/11";
  expect(work.tasks.flatMap(({ needs }) => needs)).toEqual([
    { task: "issue-11", provenance: "declared", evidence: "#12 **after** #11" },
    { task: "issue-11", provenance: "native", evidence: link },
  ]);
});

test("a gate carries what is needed to prove its merge", async () => {
  const work = await read({ body: "- #11\n- #12 after #11, #40", issues: { 11: DROPPED, 40: PULL } });
  expect(work.tasks[0]?.gates).toMatchObject([
    { kind: "closed-member", ref: ref(11), state: "closed", closedAs: "not-planned", evidence: "#12 after #11, #40" },
    { kind: "outside", ref: ref(40), isPullRequest: true },
  ]);
});

test("lists that could not be read are reported", async () => {
  const work = await read({ body: "- #11\n- #12", children: "unread", issues: { 12: { blockers: "unread" } } });
  expect(work.unread).toEqual([
    { ref: ref(12), list: "blocked-by", why: "HTTP 403" },
    { ref: ref(100), list: "sub-issues", why: "HTTP 403" },
  ]);
});

test("an unreadable tracker or member, or a pull request, refuses the run", async () => {
  await expect(read(MISSING)).rejects.toMatchObject({
    code: "not_found",
    message: expect.stringContaining("#100: HTTP 404"),
  });
  await expect(read({ body: "- [ ] #11\n- [ ] #12", issues: { 12: MISSING } })).rejects.toThrow(
    /#12: HTTP 404.*take it out of/,
  );
  await expect(read(PULL)).rejects.toThrow("is a pull request");
});

test("a tracker, a list and a board that name one set have one identity", async () => {
  const reader = fakeReader({
    body: "- [ ] #12\n- [ ] #11\n- [ ] #13",
    issues: { 12: "Depends on #11, #100", 13: DONE, 40: PULL },
  });
  const items = [
    ...[13, 100, 40, 12, 11].map((name) => ({ title: "Card", ref: ref(name) })),
    { title: "Idea", ref: null },
  ];
  const works = [
    await readWork(reader, { kind: "issue", ref: ref(100) }),
    await readWork(reader, { kind: "issues", refs: [ref(100)] }),
    await readWork(reader, { kind: "issues", refs: [13, 12, 11, 12].map(ref) }),
    await readWork(reader, { kind: "board", items }),
  ];
  expect(new Set(works.map(identityOf))).toEqual(new Set(["acme/notes:#11,#12,#13"]));
  expect(works.map(summarize).at(-1)).toMatchObject({
    graph: "11 12<11",
    ignored: "13:closed 40:pull-request 100:nested-tracker Idea:not-an-issue",
  });
});

test("ids are safe, and differ between repositories", () => {
  const ids = [1, "a/b-c#1", "a-b/c#1", `${"x".repeat(100)}/y.lock#999999999`].map((name) =>
    taskIdOf(ref(name), "acme/notes"),
  );
  expect(ids.map(idProblem)).toEqual(ids.map(() => undefined));
  expect(new Set(ids).size).toBe(ids.length);
});

test("each choice says what it adds, and the key outlasts a rewording", async () => {
  const [cycle] = (await read({ body: "- [ ] #11 after #12\n- [ ] #12 after #11" })).questions;
  expect(cycle?.choices).toMatchObject([
    { label: "issue-11 does not need issue-12", needs: [{ task: "issue-12", need: { task: "issue-11" } }] },
    { label: "issue-12 does not need issue-11", needs: [{ task: "issue-11", need: { task: "issue-12" } }] },
  ]);
  expect((await read({ body: "- [ ] #12 (requires #11)\n- [ ] #11 waits on #12" })).questions[0]?.key).toBe(cycle?.key);

  const [row] = (await read({ body: "## Tasks\n1. #11\n2. #12 after #1" })).questions;
  expect(row?.choices).toMatchObject([
    { label: "Row 1 (#11)", needs: [{ task: "issue-12", need: { task: "issue-11" } }] },
    { label: "Issue #1", gates: [{ task: "issue-12", gate: { ref: ref(1) } }] },
  ]);
});
