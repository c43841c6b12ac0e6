import { expect, test, vi } from "vitest";
import { world } from "../../../test/support/store-world.ts";
import { aSpec } from "../../core/fixtures/task.ts";
import { marksOf } from "../../core/stack.ts";
import { tasks } from "../../store/tasks.ts";
import { startReview } from "./review.ts";
import { beginReview } from "./reviewer-turn.ts";

vi.mock("../../git/history.ts", () => ({ readDiff: async () => ({ text: "", isCut: false }) }));
vi.mock("../../core/review-packet.ts", () => ({ buildReviewPacket: () => "" }));
vi.mock("../rules.ts", () => ({ rulesOf: async () => [] }));
vi.mock("./reviewer-turn.ts", () => ({ beginReview: vi.fn() }));

test.each([
  ["stays delivered", {}, 1],
  ["is reopened", { status: "ready" }, 0],
  ["gets a new head", { head: "newer" }, 0],
])("the reviews that begin when the parent %s while the diff is read", async (_name, change, reviews) => {
  vi.mocked(beginReview).mockClear();
  const { store, addTask } = world();
  const parent = addTask("a", { status: "delivered", parent: "c", head: "a" });
  const builtOn = marksOf([tasks.get(store, parent)]);
  const spec = aSpec({}, { review: true, reviewer: aSpec().settings.agent });
  const id = addTask("b", { needs: ["a"], status: "verifying", parent: "a", head: "b", builtOn, spec });
  const controller = { store, home: { mirror: () => "/m" }, environments: { of: () => ({}), secretsFor: () => [] } };

  const started = startReview(controller, tasks.get(store, id), "local");
  tasks.update(store, parent, change);
  await started;

  expect(beginReview).toHaveBeenCalledTimes(reviews);
});
