import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { copier, openDatabase } from "./rows.js";
import { CLI, seeded } from "./support.js";

const PROJECTS = 8;
const PLAN_SIZE = 25;
const EVENTS_PER_TASK = 10;
const GOAL = "Notes can have any number of tags, and old notes open with none. Größe, 標籤 and 🏷 work too. ";
/** In hundredths. The rest are waiting, and only the newest few tasks are verifying. */
const SHARES = { archived: 30, landed: 30, delivered: 10, cancelled: 5, blocked: 10, ready: 5, working: 1 };
const STATUSES = Object.entries(SHARES).flatMap(([status, share]) => Array(share).fill(status));

/**
 * Fills the home with copies of a real draft's rows, through the store's own triggers. The newest fifth of the tasks
 * is the plan `large`, which spans two projects, and the rest are in small plans. Gives a task near the end of the catalog.
 */
export function fillStore({ root, options }, size) {
  const file = join(root, "seed.json");
  const agents = { script: { kind: "command", command: "true" } };
  writeFileSync(file, JSON.stringify({ agent: "script", agents, checks: ["true"], tasks: [{ title: "Seed" }] }));
  execFileSync(process.execPath, [CLI, "run", file, "--draft", "--json"], options);

  const db = openDatabase(options.env.TOWLINE_HOME);
  const [project, plan, base, task] = ["projects", "plans", "bases", "tasks"].map((table) => copier(db, table));
  const spec = JSON.parse(db.prepare("SELECT spec FROM tasks").pluck().get());
  const event = db.prepare("INSERT INTO events (plan, task, kind, text, at) VALUES (?, ?, 'note', 'It went on', ?)");
  const question = db.prepare(`INSERT INTO questions (plan, task, text, choices, askedBy, state, suspends, askedAt)
    VALUES (?, ?, 'Which?', '[]', 'user', 'open', 0, 0)`);
  const random = seeded(size);
  const start = Date.now();

  const addPlan = (id, first, count, projects) => {
    const createdAt = start + first;
    plan({ id, name: id, project: projects[0], createdAt });
    const bases = projects.map((each) => base({ id: null, plan: id, project: each }));
    for (let position = 0; position < count; position++) {
      const shortId = `task-${position}`;
      const fullId = `${id}/${shortId}`;
      const left = size - first - position;
      const status = left <= 30 ? "verifying" : (STATUSES[Math.floor(random() * 100)] ?? "waiting");
      const cause = { kind: random() < 0.1 ? "disagreement" : "error", message: "It stopped" };
      const contract = { ...spec.contract, title: `Store tags, part ${left}`, goal: GOAL.repeat(1 + (position % 10)) };
      task({
        ...{ id: fullId, plan: id, shortId, position, status, createdAt, branch: `towline/${fullId}` },
        base: bases[left <= 100 ? bases.length - 1 : 0],
        spec: JSON.stringify({ ...spec, contract }),
        block: status === "blocked" ? JSON.stringify({ cause, during: "working" }) : null,
      });
      if (status === "blocked" && random() < 0.2) question.run(id, fullId);
      for (let number = 0; number < EVENTS_PER_TASK; number++) event.run(id, fullId, createdAt);
    }
  };

  db.transaction(() => {
    const projects = Array.from({ length: PROJECTS }, (_, number) => {
      const name = `project-${number}`;
      return project({ id: null, name, root: join(root, name), gitDir: join(root, name, ".git") });
    });
    const large = size / 5;
    for (let first = 0; first < size - large; first += PLAN_SIZE)
      addPlan(`plan-${first}`, first, PLAN_SIZE, [projects[(first / PLAN_SIZE) % PROJECTS]]);
    addPlan("large", size - large, large, projects.slice(0, 2));
  })();
  const deep = db
    .prepare("SELECT createdAt, id FROM catalog ORDER BY createdAt DESC, id DESC LIMIT 1 OFFSET 500")
    .get();
  db.close();
  return deep;
}
