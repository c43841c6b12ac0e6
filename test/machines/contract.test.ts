import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, onTestFinished } from "vitest";
import { Git } from "../../src/git/git.ts";
import { syncMirror } from "../../src/git/mirror.ts";
import { LocalMachine } from "../../src/machines/local.ts";
import type { Machine } from "../../src/machines/machine.ts";
import { JoinedMachines } from "../../src/machines/nats/joined.ts";
import { Home } from "../../src/system/home.ts";
import { test as base } from "../support/nats.ts";
import { expect, isRunning, kill, until } from "../support/scenario.ts";
import { BUILT_CLI } from "../support/towline.ts";

// Hosts are looked for beside the running program.
process.argv[1] = BUILT_CLI;

const SETTINGS = {
  setup: null,
  teardown: null,
  timeout: 120_000,
  checkTimeout: 120_000,
  permissions: "full",
  network: true,
};

/** The one interface that the controller has to a machine, with no controller behind it. */
describe.each(["local", "nats"])("the %s machine", (kind) => {
  const test = base.extend({
    rig: async ({ sandbox, repo, cluster }, use) => {
      const home = new Home(sandbox.env.TOWLINE_HOME);
      home.create();
      // Or a local host would start a controller.
      sandbox.write(home.stopMark, "");
      const [commit, mirror] = [repo.head(), Git.atGitDir(sandbox.path("mirror.git"), sandbox.env)];
      const source = { checkout: repo.root, gitDir: join(repo.root, ".git") };
      await syncMirror(mirror.cwd, source, commit, sandbox.env);
      let machine: Machine = new LocalMachine(home);
      let joined: JoinedMachines | undefined;
      if (kind === "nats") {
        await cluster.join("far");
        let state: string;
        const save = (record) => ({ state } = record);
        joined = new JoinedMachines({ id: "abc", files: home }, [], { save, changed() {}, call() {} });
        joined.use({ url: cluster.server.url });
        await until(() => state === "live");
        machine = joined.get("far");
      }
      const path = machine.folders.taskWorktree({ id: "p/a", epoch: 1 });
      const worktree = {
        path,
        token: "0123456789abcdef",
        name: "p_a",
        mirror: mirror.cwd,
        source,
        base: { name: "main", commit },
        at: null,
      };
      const launch = (id, work) =>
        machine.launch({
          id,
          plan: "p",
          environment: sandbox.env,
          variables: { GIVEN: "yes" },
          worktree,
          settings: SETTINGS,
          work,
        });
      const attempt = (command) => ({
        ...{ kind: "attempt", branch: "work", parent: commit, head: null, holdsWork: false, commitMessage: "Work" },
        turn: {
          agent: { name: "script", kind: "command", command },
          packet: "The packet",
          resume: null,
          costLimit: null,
          timed: false,
        },
      });
      const follow = (id, offset = 0) => {
        const seen = { events: [], offset, isGone: false };
        const handle = machine.follow(id, offset, {
          events(events, end) {
            seen.events.push(...events);
            seen.offset = end;
          },
          reached() {},
          gone() {
            seen.isGone = true;
          },
        });
        const event = (type) => until(() => seen.events.find((each) => each.type === type));
        const ended = async () => {
          await event("ended");
          handle.send({ type: "dismiss" });
          await until(() => seen.isGone);
          return seen.events.at(-1);
        };
        return { seen, handle, event, ended };
      };
      await use({ home, machine, mirror, worktree, commit, launch, attempt, follow });
      joined?.close();
    },
  });

  test("runs an attempt, keeps its log, and gives its commit", async ({ rig }) => {
    await rig.launch("01", rig.attempt('cat > packet; echo "given $GIVEN"'));
    const host = rig.follow("01");
    expect(await host.ended()).toMatchObject({ type: "ended", how: "done" });
    expect(host.seen.events.map(({ number }) => number)).toEqual(host.seen.events.map((_, index) => index + 1));
    expect(readFileSync(join(rig.home.launch("01"), "transcript.log"), "utf8")).toBe("given yes\n");
    const collect = (ref) => rig.machine.collect(rig.worktree, ref, rig.mirror, "refs/kept");
    expect(await collect("refs/heads/work")).toBe((await host.event("committed")).head);
    expect(await rig.mirror.text(["show", "refs/kept:packet"])).toBe("The packet");
    expect(await collect("refs/heads/none")).toBeUndefined();
  });

  test("checks exactly the commit that it is given, and discards the worktree", async ({ repo, rig }) => {
    const commit = repo.commit({ later: "Later\n" });
    await rig.mirror.fetch(repo.root, [`${commit}:refs/later`]);
    await rig.launch("02", {
      kind: "verify",
      commit,
      jobs: [{ kind: "check", command: "git rev-parse HEAD; exit 3", once: true }],
    });
    const host = rig.follow("02");
    await host.ended();
    const { job } = await host.event("job");
    expect([job.exitCode, readFileSync(job.log, "utf8")]).toEqual([3, `${commit}\n`]);
    expect(job.log).toBe(join(rig.home.launch("02"), "1-check.log"));
    expect(existsSync(rig.worktree.path)).toBe(true);
    await rig.machine.discard(rig.worktree);
    expect(existsSync(rig.worktree.path)).toBe(false);
    expect(await rig.machine.collect(rig.worktree, "refs/heads/work", rig.mirror, "refs/kept")).toBeUndefined();
  });

  test("starts a launch once, and never after it was followed in vain", async ({ sandbox, rig }) => {
    const work = rig.attempt(sandbox.log("ran"));
    expect(await rig.follow("03").ended()).toMatchObject({ how: "lost" });
    await rig.launch("03", work);
    await Promise.all([rig.launch("04", work), rig.launch("04", work)]);
    await rig.follow("04").ended();
    expect(sandbox.lines("ran")).toHaveLength(1);
  });

  test("ends the processes of a host that is told to stop", async ({ sandbox, rig }) => {
    await rig.launch("05", rig.attempt(`${sandbox.log("pid", "$$")}; ${sandbox.gate("never")}`));
    const host = rig.follow("05");
    const [pid] = await sandbox.logged("pid");
    host.handle.send({ type: "stop" });
    expect(await host.ended()).toMatchObject({ how: "stopped" });
    expect(isRunning(Number(pid))).toBe(false);
  });

  test("ends the processes and the journal of a host that dies", async ({ sandbox, rig }) => {
    await rig.launch("06", rig.attempt(`${sandbox.log("pid", "$$")}; ${sandbox.gate("never")}`));
    const host = rig.follow("06");
    const [pid] = await sandbox.logged("pid");
    const owner = kind === "local" ? "home" : "machines/far/home/machine";
    await kill(JSON.parse(sandbox.read(`${owner}/launches/06/claim`)).pid);
    expect(await host.ended()).toMatchObject({ how: "lost" });
    expect(isRunning(Number(pid))).toBe(false);
  });

  test("gives a new follower only what comes after its offset", async ({ sandbox, rig }) => {
    await rig.launch("07", rig.attempt(sandbox.gate("go")));
    const first = rig.follow("07");
    await first.event("spawned");
    const { offset, events } = structuredClone(first.seen);
    const second = rig.follow("07", offset);
    sandbox.open("go");
    await second.ended();
    expect(second.seen.events[0].number).toBe(events.length + 1);
  });

  test("tells of its ports and agents", async ({ sandbox, rig }) => {
    const server = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => server.close());
    const { port } = await until(() => server.address());
    expect(await rig.machine.isPortFree(port)).toBe(false);
    const facts = (command) =>
      until(() =>
        rig.machine.agentFacts(
          { name: "c", kind: "codex", model: null, command },
          { ...SETTINGS, env: {} },
          sandbox.env,
        ),
      );
    expect(await facts(null)).toMatchObject({ isInstalled: false });
    expect(await facts(sandbox.program("mine", "true"))).toMatchObject({
      isInstalled: true,
      account: expect.stringMatching(/^codex/),
    });
  });
});
