import { expect, test } from "vitest";
import { layOut } from "./layout.ts";
import { neighbourOf } from "./moves.ts";

const laidOut = (ids: string, lines: string[]) =>
  layOut({
    boxes: [...ids].map((id) => ({ id, width: 200, height: 60 })),
    lines: lines.map((id) => ({ id, source: id[0], target: id[1] })),
  });

test("arrow keys follow the edges, and reach a task that has none", () => {
  const layout = laidOut("abcdx", ["ab", "ac", "bd", "ad"]);
  expect(neighbourOf(layout, "d", "ArrowUp")).toBe("b");
  expect(neighbourOf(layout, "b", "ArrowLeft") ?? neighbourOf(layout, "b", "ArrowRight")).toBe("c");
  expect(neighbourOf(layout, "d", "ArrowDown")).toBe("x");
  expect(neighbourOf(layout, "a", "ArrowUp")).toBeUndefined();
});

test("tasks with no edges make a grid, and not one long row", () => {
  const { boxes, width, height } = laidOut("abcdefghijkl", []);
  expect(new Set(boxes.map(({ x, y }) => `${x} ${y}`)).size).toBe(12);
  expect([width, height]).toEqual([644, 306]);
});
