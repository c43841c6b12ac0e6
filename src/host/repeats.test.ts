import { expect, test, vi } from "vitest";
import type { Pulse } from "../core/pulse.ts";
import type { TreeState } from "../git/tree-state.ts";
import { keyOf, Repeats } from "./repeats.ts";

function rig() {
  const look = vi.fn(async (): Promise<TreeState> => ({ hash: "first", writtenAt: 0 }));
  const told: Pulse["repeated"][] = [];
  const repeats = new Repeats(look, (run) => told.push(run));
  const make = (key: string, startedAt: number): Promise<void> => {
    repeats.began("Shell");
    repeats.ended({ key, label: "Shell", startedAt });
    return repeats.settled;
  };
  const makeAt = async (...starts: number[]): Promise<void> => {
    for (const startedAt of starts) await make("a", startedAt);
  };
  return { look, told, repeats, make, makeAt };
}

const run = (count: number, since: number): Pulse["repeated"] => ({ label: "Shell", count, since });

test("a call is the same whatever its description and the order of its fields", () => {
  const key = keyOf({ tool: "Bash", input: { command: "ls", timeout: 1, description: "List" } });

  expect(keyOf({ tool: "Bash", input: { description: "Once more", timeout: 1, command: "ls" } })).toBe(key);
  expect(keyOf({ tool: "Bash", input: { command: "ls -l", timeout: 1 } })).not.toBe(key);
  expect(keyOf({ tool: "Other", input: { command: "ls", timeout: 1 } })).not.toBe(key);
});

test("calls that differ cost no look at the worktree", async () => {
  const { look, told, make } = rig();

  for (const [index, key] of [..."ababab"].entries()) await make(key, index + 1);

  expect(look).not.toHaveBeenCalled();
  expect(told).toEqual([]);
});

test("a run counts from its first call, and ends as soon as another begins", async () => {
  const { told, repeats, makeAt } = rig();

  await makeAt(10, 20, 30);
  repeats.began("Edit");

  expect(told).toEqual([run(2, 10), run(3, 10), null]);
});

test("a change of content starts the count again, and a file that was only touched does not", async () => {
  const { look, told, makeAt } = rig();
  await makeAt(10, 20);

  look.mockResolvedValue({ hash: "first", writtenAt: 35 });
  await makeAt(30);
  look.mockResolvedValue({ hash: "second", writtenAt: 0 });
  await makeAt(40, 50, 60);

  expect(told).toEqual([run(2, 10), run(3, 10), null, run(2, 50)]);
});

test("calls from before the last write do not count", async () => {
  const { look, told, makeAt } = rig();
  look.mockResolvedValue({ hash: "first", writtenAt: 15 });

  await makeAt(10, 20, 30);

  expect(told).toEqual([run(2, 20)]);
});

test("a worktree that cannot be read is not taken to be the same", async () => {
  const { look, told, makeAt } = rig();
  await makeAt(10, 20);

  look.mockRejectedValue(new Error("git failed"));
  await makeAt(30);

  expect(told).toEqual([run(2, 10), null]);
});

test("a burst of repeats shares one look", async () => {
  const { look, told, make } = rig();

  await Promise.all([10, 20, 30, 40].map((startedAt) => make("a", startedAt)));

  expect(look).toHaveBeenCalledOnce();
  expect(told).toEqual([run(4, 10)]);
});

test("a look that ends after the agent has gone on tells nothing", async () => {
  const { look, told, repeats, makeAt } = rig();
  look.mockImplementation(async () => {
    repeats.began("Edit");
    return { hash: "first", writtenAt: 0 };
  });

  await makeAt(10, 20);

  expect(told).toEqual([]);
});
