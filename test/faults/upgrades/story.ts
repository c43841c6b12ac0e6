import { renameSync } from "node:fs";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { update } from "../../../src/agents/acp/fixtures/scripted.ts";
import { acpAgent, call, HOLD } from "../../support/acp-agent.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { expect, type Repo, until, WRITES_OWN_FILE } from "../../support/scenario.ts";
import type { Towline } from "../../support/towline.ts";
import { launchesIn } from "./journals.ts";

/** These need only the store, so they are also asked of a frozen one. */
export const READS = [
  "plan list",
  "plan show p",
  "task list --all",
  "task list --limit 1",
  "task show p/repaired",
  "task show p/failing",
  "task inspect p/repaired",
  "message list",
  "question list --all",
  "session list",
  "usage",
];

const OTHERS = [
  "report --full",
  "task context p/failing",
  "task diff p/repaired",
  "task logs p/repaired",
  "plan diff p",
  "question show 1",
  "session show p/talks",
  "session retry show p/talks",
  "machine list",
  "seat list",
  "task show nothing",
  "task retry p/repaired --no-such-flag",
  "plan stop p",
  "plan cancel p",
];

/** Stands between a host and the next controller, and keeps the lines that pass. */
function tap(socket: string, lines: object[]) {
  renameSync(socket, `${socket}.tapped`);
  const server = createServer((controller) => {
    const host = connect(`${socket}.tapped`);
    for (const [from, to] of [
      [controller, host],
      [host, controller],
    ]) {
      from.on("error", () => to.destroy()).pipe(to);
      createInterface({ input: from })
        .on("line", (line) => lines.push(JSON.parse(line)))
        .on("error", () => {});
    }
  }).listen(socket);
  onTestFinished(() => void server.close());
}

function planOf(sandbox: Sandbox, repo: Repo) {
  const steps = [
    call("w", "in_progress"),
    call("w", "completed"),
    update("usage_update", { cost: { amount: 0.25, currency: "USD" } }),
    { ask: { kind: "fetch", title: "Fetch" } },
    ...HOLD,
  ];
  const { agents } = acpAgent(sandbox, steps);
  const tasks = [
    { id: "talks", agent: "mine" },
    { id: "cancelled", run: `${sandbox.log("started")}; touch unsaved; ${sandbox.gate("never")}` },
    {
      id: "repaired",
      goal: "Notes can have tags, in any script: 語 🚢",
      scope: ["done"],
      acceptance: ["It is done"],
      tags: ["notes"],
      run: 'echo "$TOWLINE_ATTEMPT" > done',
      checks: ["! grep -s 1 done"],
    },
    { id: "stacked", needs: ["repaired"] },
    { id: "failing", run: "echo broken; exit 3", repairs: 0 },
    { id: "waiting", needs: ["failing"] },
  ];
  return repo.plan({ title: "A little of everything", agents, network: false, review: false, maxParallel: 4, tasks });
}

/**
 * Takes a home through most of what it can hold. Gives each command's JSON, and the lines on the sockets of two hosts.
 * `atRest` is called where the store is at its richest. Later releases add to it, and change nothing that it does.
 */
export async function tellStory(sandbox: Sandbox, repo: Repo, towline: Towline, atRest = () => {}) {
  const outputs: Record<string, unknown> = {};
  const lines: { type: string }[] = [];
  const note = async (command: string, ...rest: string[]) => {
    outputs[command] = await towline.json(...command.split(" "), ...rest);
  };

  const plan = planOf(sandbox, repo);
  await note("run --dry-run", plan);
  await note("run", repo.plan({ run: WRITES_OWN_FILE, checks: ["true"], tasks: ["a"] }, "first"));
  await note("land first");
  await note("archive first --landed");
  await towline.run(plan, "--detach", "--yes");
  await towline.reaches("p/stacked", "delivered");
  await towline.reaches("p/failing", "blocked");
  await sandbox.logged("started");
  await until(() => sandbox.journals().includes('"type":"question"'));
  await note("controller status");
  await note("controller stop");
  for (const { id, journal } of launchesIn(sandbox))
    if (!journal.includes('"ended"') && journal.includes("turn-started")) tap(sandbox.path("home/sockets", id), lines);
  await note("controller start");
  await note("answer 1 allow");
  await note("send p/talks --steer Hurry");
  await until(() => sandbox.journals().includes('"type":"declined"'));
  await note("session interrupt p/cancelled");
  await note("task cancel p/cancelled");
  await note("session stop p/talks");
  await note("task hold p/waiting");
  await note("question ask p/waiting Which? --choice this --choice that");
  await note("run --yes", plan);
  await until(() => sandbox.processes().length === 0);
  atRest();
  for (const command of [...READS, ...OTHERS]) await note(command);

  const failed = Object.keys(outputs).filter((command) => outputs[command].code !== 0);
  expect(failed).toEqual(["run --yes", "task show nothing", "task retry p/repaired --no-such-flag"]);
  return { outputs, lines };
}
