import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser, longestBlock, signIn } from "./browser.js";
import { openDatabase } from "./rows.js";
import { inScratch, median, seeded, towlineIn } from "./support.js";

const [TASKS, ROUNDS, CHANGED] = [500, 3, 25];

/** Twenty rows of 25 tasks. Each needs one or two near it in the two rows before. */
function planOf() {
  const random = seeded(1);
  const tasks = Array.from({ length: TASKS }, (_, index) => {
    const [row, column] = [Math.floor(index / 25), index % 25];
    const near = (back) =>
      `t${Math.max(0, row - back) * 25 + Math.max(0, Math.min(24, column + Math.floor(random() * 7) - 3))}`;
    const needs = row === 0 ? [] : [near(1), ...(random() < 0.6 ? [near(random() < 0.5 ? 1 : 2)] : [])];
    return { id: `t${index}`, title: `Task number ${index}`, needs: [...new Set(needs)] };
  });
  return JSON.stringify({ agent: "none", agents: { none: { kind: "command", command: "true" } }, tasks });
}

/** Shows that a block would be seen. */
function blockOnPurpose() {
  return new Promise((resolve) =>
    setTimeout(() => {
      const start = performance.now();
      while (performance.now() - start < 120);
      resolve();
    }),
  );
}

async function panAndZoom(page) {
  const transform = () => page.locator(".react-flow__viewport").evaluate(({ style }) => style.transform);
  const { x, y, width, height } = await page.locator(".graph-canvas").boundingBox();
  for (const turn of [120, -120]) {
    const before = await transform();
    await page.mouse.move(x + width / 2, y + height / 2);
    for (let step = 0; step < 12; step++) await page.mouse.wheel(0, turn);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + 2 * turn, y + height / 2 + turn, { steps: 30 });
    await page.mouse.up();
    if ((await transform()) === before) throw new Error("The graph did not move");
  }
}

/** The statuses are written to the store, so that no agent competes with the browser for a core. */
async function changeStatuses(page, db, round) {
  const update = db.prepare("UPDATE tasks SET status = 'verifying' WHERE position < ? AND status != 'verifying'");
  for (let step = 1; step <= 5; step++) {
    const count = (round * 5 + step) * CHANGED;
    update.run(count);
    await page.waitForFunction((wanted) => document.querySelectorAll(".is-verifying").length >= wanted, count, {
      polling: 100,
    });
  }
}

export function webGraph() {
  return inScratch(async (scratch) => {
    const { root, options } = scratch;
    const towline = towlineIn(scratch);
    writeFileSync(join(root, "large.json"), planOf());
    towline("run", join(root, "large.json"), "--draft");
    const edges = towline("plan", "show", "large", "--graph").graph.edges.length;
    const browser = await launchBrowser();
    const db = openDatabase(options.env.TOWLINE_HOME);
    const rounds = [];
    try {
      const page = await signIn(browser, scratch);
      const known = await longestBlock(page, () => page.evaluate(blockOnPurpose));
      if (known < 100) throw new Error("A block of 120 ms was not seen");
      for (let round = 0; round < ROUNDS; round++) {
        await page.goto("/plans/large");
        const drawn = await page.waitForFunction(
          (count) =>
            document.querySelectorAll(".graph-canvas:not(.unplaced) .graph-line").length === count && performance.now(),
          edges,
        );
        rounds.push({
          drawn: await drawn.jsonValue(),
          moved: await longestBlock(page, () => panAndZoom(page)),
          changed: await longestBlock(page, () => changeStatuses(page, db, round)),
        });
      }
    } finally {
      db.close();
      await browser.close();
    }
    const figure = (name, key, target, note) => ({
      name: `${TASKS}-task graph: ${name}`,
      value: median(rounds.map((round) => round[key])),
      unit: " ms",
      target,
      detail: `median of ${rounds.map((round) => round[key].toFixed(0)).join(", ")}; ${note}`,
    });
    return [
      figure("first drawn", "drawn", 3000, `${edges} edges, from navigation`),
      figure("longest block, panning and zooming", "moved", 100, "by wheel and drag"),
      figure("longest block, statuses changing", "changed", 100, `${CHANGED} at a time`),
    ];
  });
}
