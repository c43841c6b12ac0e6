import { expect, test } from "vitest";
import { LeaseClock } from "../../host/fence.ts";
import { Presence } from "./presence.ts";

const LEASE = 60_000;
const status = (term: string | null, revision: number) => ({ term, revision, lease: LEASE, isLeaving: false });

test("silence is unknown until the lease and the margin have passed, with the link up all the while", () => {
  const presence = new Presence(LEASE, false);
  presence.hear(status("a", 7), 0);
  expect([presence.stateAt(1000, undefined), presence.stateAt(20_000, undefined)]).toEqual(["live", "silent"]);
  expect([presence.expired(75_000), presence.expired(75_001)]).toEqual([undefined, 7]);
  expect([presence.stateAt(30_000, 0), presence.stateAt(80_000, 0)]).toEqual(["silent", "cut-off"]);
  presence.forgetRevision();
  presence.sawRevision(7, 100_000);
  expect([presence.expired(170_000), presence.expired(176_000)]).toEqual([undefined, 7]);
});

test("only a new term brings a lost machine back", () => {
  const presence = new Presence(LEASE, false);
  presence.hear(status("a", 7), 0);
  presence.revoke();
  for (const term of ["a", null]) presence.hear(status(term, 7), 90_000);
  expect(presence.stateAt(90_000, undefined)).toBe("lost");
  presence.hear(status("b", 9), 91_000);
  expect(presence.stateAt(91_000, undefined)).toBe("live");
});

test.each([
  ["a sleep", { wall: 61_000, steady: 10 }],
  ["a clock that is set back", { wall: -3_600_000, steady: 61_000 }],
])("a lease lapses on its machine across %s", (_name, later) => {
  let now = { wall: 0, steady: 0 };
  const clock = new LeaseClock({ wall: () => now.wall, steady: () => now.steady });
  const lease = { holder: "h", term: "a", until: LEASE, length: LEASE };
  expect(clock.holds(lease)).toBe(true);
  now = later;
  expect(clock.holds(lease)).toBe(false);
});
