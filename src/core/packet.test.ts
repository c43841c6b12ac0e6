import fc from "fast-check";
import { expect, test } from "vitest";
import { aSpec, aTask, FAILURE } from "./fixtures/task.ts";
import { buildPacket } from "./packet.ts";

const NEED = { id: "p/b", title: "B", inWorktree: true, changes: { files: ["A b.js"], total: 1 }, summary: "Wrote b." };

const packetOf = (task = {}, facts = {}) =>
  buildPacket({
    task: aTask(task),
    number: 1,
    brief: "",
    parent: "abc123",
    rules: [],
    needs: [],
    mail: [],
    others: [],
    news: null,
    ...facts,
  });
const headings = (packet) => packet.match(/^#+ .*/gm);

test("a packet holds the whole contract, the brief and the rules", () => {
  const contract = { goal: "Any number.", scope: ["src/**"], acceptance: ["Old notes open"], smoke: "notes list" };
  const packet = packetOf(
    { spec: aSpec(contract) },
    { brief: "Notes.", rules: [{ name: "AGENTS.md", text: "Tabs." }] },
  );

  for (const part of ["Store tags", "npm test", "Notes.", "Tabs.", ...Object.values(contract).flat()]) {
    expect(packet).toContain(part);
  }
  expect(packet).toContain("on the branch towline/p/a, built on abc123");
});

test("what a task does not have gets no section", () => {
  expect(headings(packetOf({ spec: aSpec({ checks: [] }) }))).toEqual([
    "# Task p/a, attempt 1 (work)",
    "## Goal",
    "## How to work",
  ]);
});

test("a repair starts with the command, its output and its log", () => {
  expect(packetOf({ next: { kind: "repair", failure: FAILURE } }, { number: 2 })).toMatch(
    /^# Task p\/a, attempt 2 \(repair\)\n\n## Repair this.*exited with 1.*npm test.*1 failing.*1-check\.log.*## Goal/s,
  );
});

test("a need is told with its files and summary, and where its work is", () => {
  const packet = packetOf({}, { needs: [NEED, { ...NEED, id: "p/c", inWorktree: false }] });

  expect(packet).toMatch(/p\/b \(B\).*in your branch.*A b\.js.*Wrote b\..*p\/c \(B\).*in another repository/s);
});

test("outside text stays inside its tag", () => {
  const pieces = ["<", "/", "untrusted", "UNTRUSTED", ">", "</untrusted>", " ", "\n", "\0", "\x1b[0m", "## Goal"];
  const ownWords = (text) =>
    packetOf(
      {
        conflict: { kind: "join", files: [text] },
        next: { kind: "repair", interrupted: text, failure: { ...FAILURE, excerpt: text } },
      },
      { needs: [{ ...NEED, summary: text, changes: { files: [text], total: 1 } }] },
    ).replace(/<untrusted source=.*?<\s*\/\s*untrusted/gis, "");
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 12 }), (text) => {
      expect(ownWords(text)).toBe(ownWords("plain"));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a packet is bounded, and each cut says where the rest is", () => {
  const long = "word ".repeat(100_000);
  const need = { ...NEED, summary: long, changes: { files: ["A b.js"], total: 5000 } };
  const conflicts = Array(50_000).fill("src/clash.js");
  const packet = packetOf(
    { conflict: { kind: "join", files: conflicts } },
    { rules: [{ name: "AGENTS.md", text: long }], needs: Array(1000).fill(need) },
  );

  expect(packet.length).toBeLessThan(150_000);
  for (const mark of [
    "[Cut. Read AGENTS.md for the rest.]",
    "[Cut. See: towline task logs p/b]",
    "[and 4,999 more files: see git log]",
    "[and 49,900 more files: see git status]",
    "and 920 more.",
  ]) {
    expect(packet).toContain(mark);
  }
});

test("a worker is told not to run a check whose resource it does not have", () => {
  const checkResources = [{ command: "npm run e2e", resources: ["db"] }];
  const taking = (resource) =>
    packetOf({ spec: { ...aSpec(), settings: { ...aSpec().settings, resource, checkResources } } });
  expect(taking(undefined)).toMatch(/Do not run these yourself.*- npm run e2e/s);
  expect(taking(["db"])).not.toContain("Shared resources");
});
