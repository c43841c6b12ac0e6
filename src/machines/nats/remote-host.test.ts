import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { RemoteHost } from "./remote-host.ts";

const EVENTS = [
  { type: "activity", text: "größer 🏷", at: 1000 },
  { type: "job", job: { log: "/there/launches/1/1-check.log" }, at: 2000 },
  { type: "ended", how: "done", at: 3000 },
];
const JOURNAL = Buffer.from(EVENTS.map((event) => `${JSON.stringify(event)}\n`).join(""));

test("each event counts once and in order, whatever parts of the journal are lost or repeated", () => {
  const root = mkdtempSync(join(tmpdir(), "towline-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const part = fc.tuple(fc.oneof(fc.constant(0), fc.nat(JOURNAL.length)), fc.nat(JOURNAL.length));
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const folder = mkdtempSync(`${root}/`);
      const [seen, asked] = [[], []];
      const follower = { events: (events) => seen.push(...events), reached() {}, gone: () => seen.push("gone") };
      const host = new RemoteHost("1", folder, 0, follower, { send: (command) => asked.push(command), skew: () => 5 });
      const ship = (from, length) =>
        host.take({
          type: "bytes",
          file: "journal.jsonl",
          from,
          base64: JOURNAL.subarray(from, from + length).toString("base64"),
        });
      for (const [from, length] of parts) ship(from, length);
      host.compare(JOURNAL.length);
      host.compare(JOURNAL.length);
      for (const { sizes } of asked) ship(sizes["journal.jsonl"] ?? 0, Infinity);
      host.take({ type: "done", sizes: { "journal.jsonl": JOURNAL.length } });
      expect(seen).toEqual([
        { ...EVENTS[0], at: 1005 },
        { type: "job", job: { log: join(folder, "1-check.log") }, at: 2005 },
        { ...EVENTS[2], at: 3005 },
        "gone",
      ]);
    }),
    { seed: 9, numRuns: 200 },
  );
});
