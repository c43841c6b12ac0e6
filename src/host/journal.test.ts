import { appendFileSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { advance } from "../core/launch.ts";
import { testFolder } from "../system/fixtures/folder.ts";
import { Journal, readJournal } from "./journal.ts";
import { LAUNCH_FILES } from "./protocol.ts";

const activity = (text) => ({ type: "activity", text });
const numbered = (events) => events.map((event, index) => ({ number: index + 1, at: expect.any(Number), ...event }));
const someEvents = fc.array(fc.string({ unit: fc.constantFrom(...'a"}\n\u2028é🚢') }).map(activity), { minLength: 1 });

/** Gives the bytes of a journal of `events`. */
function written(folder, events) {
  const file = join(folder, LAUNCH_FILES.journal);
  writeFileSync(file, "");
  const journal = new Journal(folder);
  for (const event of events) journal.append(event);
  return { file, bytes: readFileSync(file) };
}

test("a journal that is not there yet has no events", () => {
  expect(readJournal(testFolder(), 0)).toEqual({ events: [], offset: 0 });
});

test("each event is read once and in order, however reads fall between the bytes", () => {
  const folder = testFolder();
  fc.assert(
    fc.property(someEvents, fc.infiniteStream(fc.integer({ min: 1, max: 90 })), (events, sizes) => {
      const { file, bytes } = written(folder, events);
      writeFileSync(file, "");
      const seen = [];
      for (let from = 0, offset = 0; from < bytes.length; ) {
        const to = from + sizes.next().value;
        appendFileSync(file, bytes.subarray(from, to));
        const read = readJournal(folder, offset);
        seen.push(...read.events);
        [from, offset] = [to, read.offset];
      }
      expect(seen).toEqual(numbered(events));
    }),
    { seed: 1 },
  );
});

test("a write that failed is read as torn, and does not spoil the next", () => {
  const folder = testFolder();
  const [journal, file] = [new Journal(folder), join(folder, "journal.jsonl")];
  mkdirSync(file);
  expect(() => journal.append({ type: "removed" })).toThrow();
  rmdirSync(file);
  writeFileSync(file, '{"number":1,"ty');
  journal.append({ type: "ended", how: "done" });

  const { events } = readJournal(folder, 0);
  expect(events).toMatchObject([{ type: "torn" }, { type: "ended" }]);
  expect(events.reduce(advance, { jobs: [] }).ended).toBe("lost");
});

test("after a crash at any byte, recovery keeps the whole events and numbers on from them", () => {
  const folder = testFolder();
  const ended = { type: "ended", how: "lost" };
  fc.assert(
    fc.property(someEvents, fc.nat(), (events, cut) => {
      const { file, bytes } = written(folder, events);
      writeFileSync(file, bytes.subarray(0, cut % bytes.length));
      const before = readJournal(folder, 0);

      const { journal, events: kept } = Journal.takeOver(folder);
      journal.append(ended);

      const seen = [...before.events, ...readJournal(folder, before.offset).events];
      expect(seen.filter(({ type }) => type !== "torn")).toEqual(numbered([...events.slice(0, kept.length), ended]));
    }),
    { seed: 2, numRuns: 300 },
  );
});
