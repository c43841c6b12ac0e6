import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser, signIn } from "./browser.js";
import { copier, openDatabase } from "./rows.js";
import { CLI, inScratch, median } from "./support.js";

const ROUNDS = 15;
const PLAN_SIZE = 25;
const OPEN_TASKS = 100;
const HOUR = 3_600_000;
const OPEN_STATUSES = ["blocked", "delivered", "waiting", "waiting", "landed"];

/** Copies a real delivered task. The newest hundred are in open plans, and the rest are history: a plan an hour. */
function fill({ root, options }, size) {
  const file = join(root, "seed.json");
  const agents = { script: { kind: "command", command: "touch done" } };
  writeFileSync(file, JSON.stringify({ agent: "script", agents, checks: ["true"], tasks: [{ title: "Seed" }] }));
  for (const args of [
    ["run", file],
    ["controller", "stop"],
  ])
    execFileSync(process.execPath, [CLI, ...args], options);
  const db = openDatabase(options.env.TOWLINE_HOME);
  const [plan, base, task, attempt, meter, evidence] = [
    "plans",
    "bases",
    "tasks",
    "attempts",
    "meters",
    "evidence",
  ].map((table) => copier(db, table));
  const event = db.prepare("INSERT INTO events (plan, task, kind, text, at) VALUES (?, ?, 'note', 'It went on', ?)");
  const reports = JSON.stringify([
    { model: "model", input: 900, cacheRead: 0, cacheWrite: 0, output: 100, cost: 0.25 },
  ]);
  db.transaction(() => {
    for (let left = size; left > 0; left -= PLAN_SIZE) {
      const [name, isOpen, at] = [`plan-${left}`, left <= OPEN_TASKS, Date.now() - (left / PLAN_SIZE) * HOUR];
      plan({ id: name, name, createdAt: at, status: isOpen ? "active" : "completed" });
      const place = { plan: name, base: base({ id: null, plan: name }) };
      for (let position = 0; position < PLAN_SIZE; position++) {
        const [shortId, status] = [`t${position}`, isOpen ? OPEN_STATUSES[position % OPEN_STATUSES.length] : "landed"];
        const id = `${name}/${shortId}`;
        const block =
          status === "blocked"
            ? JSON.stringify({ cause: { kind: "error", message: `${id} stopped` }, during: "working" })
            : null;
        task({ ...place, id, shortId, position, status, block, createdAt: at, branch: `towline/${id}` });
        meter({
          id: attempt({ id: null, task: id }),
          plan: name,
          task: id,
          reports,
          tokens: 1000,
          cost: 0.25,
          startedAt: at,
          lastAt: at,
        });
        evidence({ id: null, task: id });
        for (let number = 0; number < 10; number++) event.run(name, id, at);
      }
    }
  })();
  db.close();
}

/** From the start of the navigation to the frame that shows the findings, the plans and the spend. */
async function load(page) {
  await page.reload({ waitUntil: "commit" });
  const shown = await page.waitForFunction(
    () => [".finding", ".progress", ".meter"].every((part) => document.querySelector(part)) && performance.now(),
  );
  const time = await shown.jsonValue();
  await page.waitForLoadState("load");
  return time;
}

export function webOverview() {
  return inScratch((small) =>
    inScratch(async (large) => {
      fill(small, 100);
      fill(large, 100_000);
      const browser = await launchBrowser();
      try {
        const pages = [await signIn(browser, small), await signIn(browser, large)];
        const times = [[], []];
        for (let round = 0; round < ROUNDS; round++)
          for (const [index, page] of pages.entries()) times[index].push(await load(page));
        const [few, many] = times.map(median);
        const detail = `${many.toFixed(0)} ms against ${few.toFixed(0)} ms`;
        return [
          { name: "The overview at 100,000 tasks, against 100", value: many / few, unit: "×", target: 1.5, detail },
        ];
      } finally {
        await browser.close();
      }
    }),
  );
}
