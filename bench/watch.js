import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, inScratch, loadBundled, time } from "./support.js";

const [PULLS, CHAIN] = [100, 10];
const [MINUTE, HOUR] = [60_000, 3_600_000];
/** GitHub's, for REST requests and GraphQL points alike. */
const HOURLY_LIMIT = 5000;
const REQUIRED = "test";

/** `outcome` is that of the required check on every head and on main, and `verdict` what Towline must make of it. */
const HOURS = [
  { name: "quiet, green", outcome: "SUCCESS", verdict: "passed", isBusy: false },
  { name: "busy, pending", outcome: "PENDING", verdict: "pending", isBusy: true },
  { name: "quiet, main red", outcome: "FAILURE", verdict: "inherited", isBusy: false },
  { name: "busy, main red", outcome: "FAILURE", verdict: "inherited", isBusy: true },
];

/** Leaves the pull requests open and green, and the controller stopped. */
async function deliver({ root, options }, hub, hosted) {
  const git = (...args) => execFileSync("git", args, { ...options, stdio: "pipe" });
  git("push", hosted.dir, "main");
  git("remote", "add", "origin", `${hosted.url}.git`);
  git("update-ref", "refs/remotes/origin/main", "main");
  git("remote", "set-head", "origin", "main");
  git("branch", "--set-upstream-to=origin/main", "main");
  hosted.refresh();
  hosted.required.protection = [REQUIRED];
  hub.intercept = async (name, work) => {
    const answer = await work();
    if (name === "pulls/create")
      hosted.addCheck({ commit: hosted.pulls.at(-1).head, name: REQUIRED, outcome: "SUCCESS" });
    return answer;
  };

  const forge = { kind: "github", url: hub.apiUrl, repo: hosted.name };
  appendFileSync(join(options.env.TOWLINE_HOME, "towline.yaml"), `forge: ${JSON.stringify(forge)}\n`);
  const agents = { script: { kind: "command", command: 'echo done > "$TOWLINE_TASK.txt"' } };
  const tasks = Array.from({ length: PULLS }, (_, index) => ({
    id: `t${index}`,
    title: `t${index}`,
    needs: index % CHAIN === 0 ? [] : [`t${index - 1}`],
  }));
  const file = join(root, "bench.json");
  writeFileSync(file, JSON.stringify({ agent: "script", agents, tasks }));
  const env = { ...options.env, GH_ENTERPRISE_TOKEN: hub.token };
  await time(process.execPath, [CLI, "run", file, "--pr"], { ...options, env });
  await time(process.execPath, [CLI, "controller", "stop"], options);
}

/** Does what the controller's loop does, but moves the clock to each reading instead of waiting for it. */
async function watchAnHour({ parts, home, store, clock, env, hub, hosted }, { name, outcome, verdict, isBusy }) {
  const { Environments, Forges, Maintenance, liveWatches, watchedDeliveries, watchForge } = parts;
  const [{ id, plan, dueAt: start }] = liveWatches(store);
  // A new client has no ETags, so each hour pays for its first reading in full.
  const environments = new Environments(store);
  const controller = { home, store, environments, forges: new Forges(store, environments) };
  controller.maintenance = new Maintenance();
  environments.supply({ plan, environment: env });
  controller.forges.supply({ plan, tokens: { GH_ENTERPRISE_TOKEN: hub.token } });

  const heads = hosted.pulls.map(({ head }) => head);
  hosted.checks.length = 0;
  for (const commit of [hosted.tip("main"), ...heads]) hosted.addCheck({ commit, name: REQUIRED, outcome });

  const before = { ...hub.spent };
  const readings = [];
  for (clock.now = start; clock.now < start + HOUR; ) {
    if (isBusy) {
      const commit = heads[readings.length % PULLS];
      hosted.addCheck({ commit, name: `job ${readings.length}`, outcome: "SUCCESS" });
    }
    const sent = hub.requests.length;
    await watchForge(controller, id);
    readings.push({ at: clock.now, requests: hub.requests.length - sent });

    // A watch that has stopped, or has lost sight of its pull requests, would look cheap.
    const [next] = liveWatches(store);
    if (!next || next.pause || next.dueAt <= clock.now) throw new Error(`The watch did not go on (${name})`);
    if (isBusy && next.changedAt !== clock.now) throw new Error(`A change was not seen (${name})`);
    const judged = watchedDeliveries(store, id).filter(({ ci }) => ci.verdict?.kind === verdict).length;
    if (judged !== PULLS) throw new Error(`${judged} of ${PULLS} pull requests are ${verdict} (${name})`);
    clock.now = next.dueAt;
  }

  const inMinuteFrom = (from) =>
    readings.reduce((sum, { at, requests }) => (at >= from && at < from + MINUTE ? sum + requests : sum), 0);
  const peak = Math.max(...readings.map(({ at }) => inMinuteFrom(at)));
  const row = (limit, spent, what) => ({
    name: `${PULLS} pull requests for an hour, ${name}: ${limit}`,
    value: (100 * spent) / HOURLY_LIMIT,
    unit: "%",
    target: 10,
    detail: `${spent} ${what} in ${readings.length} readings, at most ${peak} requests in a minute`,
  });
  return [
    row("REST", hub.spent.rest - before.rest, "requests"),
    row("GraphQL", hub.spent.graphql - before.graphql, "points"),
  ];
}

export function watch() {
  return inScratch(async (scratch) => {
    const { env } = scratch.options;
    const parts = await loadBundled(scratch.root, "watch-parts.js");
    const hub = await parts.GitHubStandIn.start();
    let store;
    try {
      const hosted = hub.addRepo("maintainer/project");
      await deliver(scratch, hub, hosted);
      const [home, clock] = [new parts.Home(env.TOWLINE_HOME), { now: Date.now() }];
      store = new parts.Store(parts.connect(home.store, 0), () => clock.now);
      const rows = [];
      for (const hour of HOURS)
        rows.push(...(await watchAnHour({ parts, home, store, clock, env, hub, hosted }, hour)));
      return rows;
    } finally {
      store?.close();
      await hub.close();
    }
  });
}
