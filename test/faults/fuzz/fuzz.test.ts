import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Case } from "../../../src/intake/tracker/fixtures/forge.ts";
import { FROZEN } from "../upgrades/frozen.ts";
import { CAPS, Cage } from "./cage.ts";
import { CONVERSATIONS } from "./conversations.ts";
import { mutatedBytes, mutatedLines, mutatedText } from "./mutations.ts";

/** `TOWLINE_SEEDS=1-200` makes a long run, and `TOWLINE_SEEDS=7` repeats one. */
const [FIRST, LAST = FIRST] = (process.env.TOWLINE_SEEDS ?? "1").split("-").map(Number);
const SEEDS = Array.from({ length: LAST - FIRST + 1 }, (_, index) => FIRST + index);

const cage = new Cage();
beforeAll(() => cage.build());
afterAll(() => cage.destroy());

/** `outcomes` must all come about, or the inputs do not reach what they are meant to. */
function fuzz(name: string, subject: string, inputs: fc.Arbitrary<unknown>, numRuns: number, outcomes: string[]) {
  test.for(SEEDS)(`${name}, TOWLINE_SEEDS=%i`, { timeout: 5 * CAPS.patience }, async (seed) => {
    const seen = new Set<string>();
    const property = fc.asyncProperty(inputs, async (input) => void seen.add(await cage.run(subject, input)));
    const { failed, counterexample, errorInstance } = await fc.check(property, { seed, numRuns, endOnFailure: true });
    const input = JSON.stringify(counterexample?.[0] ?? "").replace(/(.{1,80}?)\1{50,}/g, "«$1 over and over»");
    if (failed) expect.fail(`${errorInstance}\nTOWLINE_SEEDS=${seed} repeats it. The input: ${input.slice(0, 4000)}`);
    expect([...seen]).toEqual(expect.arrayContaining(outcomes));
  });
}

const sample = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

for (const name of ["plan.yaml", "plan.json", "plan.md"]) {
  const bytes = mutatedBytes([sample(`src/intake/fixtures/${name}`)]);
  fuzz(name, "plan", fc.record({ name: fc.constant(name), bytes }), 200, ["read", "refused"]);
}

fuzz("settings", "settings", mutatedBytes([sample("test/faults/fuzz/fixtures/towline.yaml")]), 200, [
  "read",
  "refused",
]);

const trackers = Object.values(import.meta.glob("../../../src/intake/tracker/fixtures/*.ts", { eager: true }))
  .flatMap((module) => Object.values(module).filter(Array.isArray).flat())
  .filter((each): each is Case => typeof each?.body === "string");
const tracker = fc.constantFrom(...trackers).chain(({ body, issues = {}, comments, ...rest }) => {
  const [member = "1", text = ""] = Object.entries(issues).find(([, issue]) => typeof issue === "string") ?? [];
  return fc.oneof(
    { arbitrary: mutatedText([body]).map((body) => ({ ...rest, body, issues, comments })), weight: 3 },
    mutatedText([text, body]).map((text) => ({ ...rest, body, issues: { ...issues, [member]: text }, comments })),
    mutatedText([...(comments ?? []), body]).map((comment) => ({ ...rest, body, issues, comments: [comment] })),
  );
});
fuzz("trackers", "tracker", tracker, 300, ["read"]);

fuzz("cursors", "cursor", fc.record({ text: mutatedText(["$1 $2 $3 $4"]), isRaw: fc.boolean() }), 300, [
  "read",
  "refused",
]);

const journals = FROZEN.flatMap(({ launches }) => launches.map(({ events }) => events));
fuzz("journals", "journal", mutatedLines(journals), 400, ["ended", "open"]);

const toolCalls = [
  { type: "packet" },
  { type: "ask", text: "Which?", choices: ["this", "that"] },
  { type: "park", parking: { kind: "impossible", reason: "There is no such file" } },
];
const commands = [...FROZEN.map(({ hostSocket }) => hostSocket), toolCalls];
const onSocket = fc.record({ lines: mutatedLines(commands), chunk: fc.constantFrom(101, 65_536) });
fuzz("a host's sockets", "hostSocket", onSocket, 300, ["heard", "hung up"]);

fuzz("NATS", "nats", mutatedLines(FROZEN.map(({ nats }) => nats.map(({ body }) => body))), 200, ["read", "refused"]);

for (const [kind, conversations] of Object.entries(CONVERSATIONS)) {
  const reviews = kind === "codex" ? fc.constant(false) : fc.boolean();
  const stream = fc.record({ kind: fc.constant(kind), lines: mutatedLines(conversations), reviews });
  fuzz(`the stream of ${kind}`, "driver", stream, 300, ["finished", "errored", "died"]);
}

describe("the cage catches", () => {
  test.for([
    ["late", {}, "is not valid JSON"],
    ["heap", { heap: 64 }, "It crashed"],
    ["buffers", { heap: 64 }, "MiB of memory"],
    ["slow", { time: 100 }, "of the processor's time"],
    ["endless", { patience: 500 }, "no answer"],
  ])("%s", async ([fault, caps, words]) => {
    await cage.stop();
    await expect(cage.run("planted", fault, { ...CAPS, ...caps })).rejects.toThrow(words);
  });
});
