import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Repo } from "../../test/support/repo.ts";
import { Sandbox } from "../../test/support/sandbox.ts";
import type { AgentSpec } from "../core/definition.ts";
import type { HostEvent } from "../core/launch.ts";
import { shellWord } from "../core/text.ts";
import { syncMirror } from "../git/mirror.ts";
import { Home } from "../system/home.ts";
import { Host } from "./host.ts";
import type { LaunchSpec } from "./protocol.ts";
import { review } from "./review.ts";

const SECRET = 'a "secret" value';
const APPROVAL = {
  criteria: [{ number: 1, evidence: "x".repeat(10_000), met: true }],
  changes: [],
  summary: `Saw ${SECRET}.`,
  verdict: "approve",
};
const APPROVES = `printf '%s\\n' ${shellWord(JSON.stringify(APPROVAL))}`;

const command = (script: string): AgentSpec => ({ name: "mine", kind: "command", command: script });

/** Gives a function that has the project's head reviewed, always in the same worktree. */
async function project(prepare: (repo: Repo, sandbox: Sandbox) => void = () => {}) {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.destroy());
  const repo = Repo.create(sandbox);
  repo.commit({ "note.txt": "Committed\n", ".gitignore": "built\n" });
  prepare(repo, sandbox);
  const commit = repo.git("rev-parse", "HEAD");
  const source = { checkout: repo.root, gitDir: join(repo.root, ".git") };
  const [path, mirror] = [sandbox.path("pooled"), sandbox.path("mirror")];
  await syncMirror(mirror, source, commit, sandbox.env);
  const home = new Home(sandbox.path("home"));

  async function reviewBy(agent: AgentSpec, timeout = 60_000): Promise<HostEvent[]> {
    const spec: LaunchSpec = {
      id: crypto.randomUUID(),
      plan: "plan",
      environment: { ...sandbox.env, MY_TOKEN: SECRET },
      variables: {},
      worktree: { name: path, path, token: "a-token", mirror, source, base: { name: "main", commit } },
      settings: { setup: "exit 1", teardown: null, timeout, checkTimeout: 1, permissions: "full", network: true },
      work: { kind: "verify", commit, jobs: [] },
    };
    mkdirSync(home.launch(spec.id), { recursive: true });
    const events: HostEvent[] = [];
    const turn = { agent, packet: "The packet", resume: null, costLimit: null, timed: false };
    await review(new Host(spec, home, (event) => events.push(event)), { commit, turn, acceptance: ["It works"] });
    return events.filter(({ type }) => ["reviewed", "turn-ended", "committed", "job"].includes(type));
  }
  return { sandbox, path, reviewBy };
}

test("a review is recorded before its turn's end, with no secret in it", async () => {
  const { reviewBy } = await project();
  const review = { approved: true, summary: "Saw [redacted].", criteria: [{ criterion: "It works", met: true }] };
  expect(await reviewBy(command(`cat; echo; ${APPROVES}`))).toMatchObject([
    { type: "reviewed", result: { review } },
    { type: "turn-ended", turn: { outcome: "finished" } },
  ]);
});

test("prose is malformed, and a reviewer that fails or overruns has given no review", async () => {
  const { reviewBy } = await project();
  const failed = [{ type: "turn-ended", turn: { outcome: "failed" } }];
  expect(await reviewBy(command("echo Approved."))).toMatchObject([{ result: { problem: expect.any(String) } }, {}]);
  expect(await reviewBy(command(`${APPROVES}; exit 1`))).toMatchObject(failed);
  expect(await reviewBy(command(`${APPROVES}; tail -f /dev/null`), 100)).toMatchObject(failed);
});

test("nothing is left from the worktree's earlier use", async () => {
  const { path, reviewBy } = await project();
  await reviewBy(command("echo Changed > note.txt; git commit -qam Mine; touch built stray staged; git add staged"));
  await reviewBy(command("true"));
  expect(readFileSync(join(path, "note.txt"), "utf8")).toBe("Committed\n");
  expect(["built", "stray", "staged"].filter((name) => existsSync(join(path, name)))).toEqual([]);
});

test("a virtual environment in the commit does not supply the reviewer", async () => {
  const { sandbox, reviewBy } = await project((repo, sandbox) => {
    sandbox.program("claude", sandbox.log("ran", "installed"));
    sandbox.write(join(repo.root, "venv/bin/claude"), `#!/bin/sh\n${sandbox.log("ran", "committed")}\n`, 0o755);
    repo.commit({ "venv/pyvenv.cfg": "" });
  });
  await reviewBy({ name: "claude", kind: "claude", model: null, command: null });
  expect(sandbox.lines("ran")).toEqual(["installed"]);
});
