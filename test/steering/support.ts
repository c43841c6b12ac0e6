import { dirname } from "node:path";
import { giveOrder } from "../../src/store/seats.ts";
import { openStore } from "../../src/store/store.ts";
import { Home } from "../../src/system/home.ts";
import type { Repo } from "../support/repo.ts";
import type { Sandbox } from "../support/sandbox.ts";
import type { Towline } from "../support/towline.ts";

/** A shell command that tells the test its Towline variables under `name`, and stays until that gate is opened. */
export function lendsIdentity(sandbox: Sandbox, name: string) {
  const file = sandbox.path("signals", name);
  return `env | grep ^TOWLINE_ > ${file}.new; mv ${file}.new ${file}; ${sandbox.gate(name)}`;
}

/** The CLI as that command would call it, once it runs. */
export async function borrow(sandbox: Sandbox, towline: Towline, name: string) {
  const lines = await sandbox.logged(name);
  return towline.with({ env: Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2))) });
}

const command = (line: string) => ({ kind: "command", command: line });

/** The CLI as the user's own agent would call it under `towline operator`, here played by a script. */
export async function openOperator(sandbox: Sandbox, towline: Towline, ...flags: string[]) {
  const program = sandbox.write("operator/claude", `#!/bin/sh\n${lendsIdentity(sandbox, "operator")}\n`, 0o755);
  const { done } = towline
    .with({ env: { PATH: `${dirname(program)}:${towline.env.PATH}` } })
    .start("operator", ...flags);
  return Object.assign(await borrow(sandbox, towline, "operator"), { ended: done });
}

/** Starts the plan `name` with a lead that is in the middle of a turn, and gives the CLI as that lead would call it. */
export async function withLead(
  sandbox: Sandbox,
  repo: Repo,
  towline: Towline,
  plan: Parameters<Repo["plan"]>[0],
  name = "p",
) {
  const agents = { ...plan.agents, lead: command(lendsIdentity(sandbox, "lead-$TOWLINE_PLAN-$TOWLINE_ATTEMPT_KIND")) };
  await towline.run(repo.plan({ ...plan, agents, lead: true, leadAgent: "lead", maxParallel: 9 }, name), "--detach");
  await towline.ok("send", `plan@${name}`, "Stay for a while.");
  return borrow(sandbox, towline, `lead-plan@${name}-steer`);
}

/** An agent of each kind, all at work in one project. The worker has p/a, and the reviewer p/b. */
export async function everyRole(sandbox: Sandbox, repo: Repo, towline: Towline) {
  const lends = (name: string) => command(lendsIdentity(sandbox, name));
  const tasks = [
    { id: "a", run: lendsIdentity(sandbox, "worker") },
    { id: "b", review: true, reviewer: "critic" },
  ];
  const lead = await withLead(sandbox, repo, towline, { agents: { critic: lends("reviewer") }, tasks });

  await withLead(sandbox, repo, towline, { run: sandbox.gate("never"), tasks: ["a"] }, "q");
  const store = openStore(new Home(towline.env.TOWLINE_HOME));
  const order = { kind: "consult", packet: "Think.", sequel: null, schema: {}, isSent: false } as const;
  store.write(() => giveOrder(store, { id: "plan@q" }, order, "It is consulted."));
  store.close();
  await towline.ok("controller", "start");

  sandbox.write("home/towline.yaml", JSON.stringify({ agents: { resident: lends("resident") } }));
  const { seat } = await towline.ok("operator", "--detach", "--agent", "resident");
  await towline.ok("send", seat, "Stay for a while.");
  return {
    lead,
    worker: await borrow(sandbox, towline, "worker"),
    reviewer: await borrow(sandbox, towline, "reviewer"),
    consulted: await borrow(sandbox, towline, "lead-plan@q-consult"),
    resident: await borrow(sandbox, towline, "resident"),
    operator: await openOperator(sandbox, towline),
  };
}
