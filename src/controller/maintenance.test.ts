import { expect, test } from "vitest";
import { GitError } from "../git/git.ts";
import { Maintenance } from "./maintenance.ts";
import { Abandoned } from "./steps.ts";

const [ONE, OTHER] = [
  { id: 1, name: "one" },
  { id: 2, name: "other" },
];
const LOCKED = new GitError(["merge"], {
  code: 128,
  stdout: "",
  stderr: "Unable to create '/r/index.lock': File exists.",
});

/** A clock that moves only when someone sleeps. */
function withClock() {
  const pauses: number[] = [];
  const now = () => pauses.reduce((sum, pause) => sum + pause, 0);
  const sleep = (pause: number) => new Promise((resolve) => setImmediate(() => resolve(pauses.push(pause))));
  return { maintenance: new Maintenance({ now, sleep }), pauses, now };
}

const forEver = () => new Promise(() => {});

test("work on one project takes turns, and another project does not wait for it", async () => {
  const { maintenance } = withClock();
  const order: string[] = [];
  let finish: () => void;
  const first = maintenance.run(ONE, () =>
    new Promise<void>((resolve) => {
      finish = resolve;
    }).then(() => order.push("first")),
  );
  const second = maintenance.run(ONE, async () => order.push("second"));
  await maintenance.run(OTHER, async () => order.push("other"));
  finish();
  await Promise.all([first, second]);

  expect(order).toEqual(["other", "first", "second"]);
});

test("a waiter tries for a minute, at uneven pauses, and never runs its work", async () => {
  const { maintenance, pauses, now } = withClock();
  void maintenance.run(ONE, forEver);

  await expect(maintenance.run(ONE, () => expect.unreachable())).rejects.toThrow("did not end within a minute");
  expect(Math.floor(now() / 1000)).toBe(60);
  expect(new Set(pauses).size).toBeGreaterThan(100);
});

test("work that meets one of git's locks is run anew, and any other failure is final", async () => {
  const { maintenance } = withClock();
  let tries = 0;

  expect(await maintenance.run(ONE, () => (++tries < 3 ? Promise.reject(LOCKED) : Promise.resolve(tries)))).toBe(3);
  await expect(maintenance.run(ONE, () => Promise.reject(new Error(`try ${++tries}`)))).rejects.toThrow("try 4");
  await expect(maintenance.run(ONE, () => Promise.reject(LOCKED))).rejects.toThrow("index.lock");
});

test("a waiter leaves its work undone, and not failed, when the controller stops", async () => {
  const { maintenance } = withClock();
  void maintenance.run(ONE, forEver);
  const waiter = maintenance.run(ONE, () => expect.unreachable());
  maintenance.stop();

  await expect(waiter).rejects.toBeInstanceOf(Abandoned);
});
