import { expect, onTestFinished, test } from "vitest";
import { ingest } from "../../src/controller/ingest.ts";
import type { HostEvent } from "../../src/core/launch.ts";
import { launches } from "../../src/store/launches.ts";
import { openStore } from "../../src/store/store.ts";
import { testFolder } from "../../src/system/fixtures/folder.ts";
import { Home } from "../../src/system/home.ts";

test("a pulse changes its launch's row and no other, and gives nothing to decide", () => {
  const store = openStore(new Home(testFolder()));
  onTestFinished(() => store.close());
  store.run("PRAGMA foreign_keys = OFF");
  const owner = { id: "l", plan: "p", task: "p/a", generation: 0, worktree: 1, attempt: 1, combination: null };
  const rest = { commit: null, environmentHash: "", account: null, halt: null, startedAt: 0, expired: false };
  launches.insert(store, { ...owner, ...rest, purpose: "attempt", offset: 0, progress: { jobs: [] }, open: true });
  const events: HostEvent[] = [
    { type: "pulse-began" },
    { type: "call-began", id: "1", label: "ls" },
    { type: "call-state", id: "1", state: "denied" },
    { type: "call-output" },
    { type: "call-ended", id: "1" },
    { type: "repeated", run: null },
    { type: "exited", code: 0, signal: null, lastLine: "", killed: null },
  ];
  const changes = (): number => store.all<{ rows: number }>("SELECT total_changes() AS rows")[0]?.rows ?? 0;
  const before = changes();

  expect(ingest(store, "l", events, 1)).toBe(false);

  expect(changes() - before).toBe(1);
  expect(launches.get(store, "l").progress.pulse).toMatchObject({ calls: 1, exit: { code: 0 } });
});
