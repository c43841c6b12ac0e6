import { Repository } from "./git/repository.ts";
import { ledger, noteMail, noteTurn, noteWriting } from "./ledger.ts";
import { entryAt, put, remove } from "./machine/disk.ts";
import { machine, Process } from "./machine/processes.ts";
import { pause } from "./machine/scheduler.ts";
import { below, between, chance, count, pick, strikes, threatens, wallClock } from "./world.ts";

/** The check fails while a file is there whose name begins so. */
export const BROKEN = "broken-";

function edit(self: Process, prefix: string) {
  const { cwd: worktree } = self;
  if (!entryAt(worktree)) return;
  noteWriting(self, worktree);
  const file = `${prefix}${self.env.TOWLINE_TASK}-${self.start}-${ledger.work.length}.txt`;
  put(`${worktree}/${file}`, file);
  if (prefix !== BROKEN) ledger.work.push({ worktree, file });
  if (!chance(0.3)) return;
  const repository = Repository.at(worktree);
  repository.index = repository.files;
  ledger.work.push({ worktree, commit: repository.commit("Work") });
}

/** It goes on whatever becomes of its host. */
async function work(self: Process, afterEdit = () => {}) {
  // Some take no notice of being asked to end, and some leave a tool running.
  if (chance(0.2)) self.handlers.set("SIGTERM", () => {});
  if (chance(0.15)) new Process("job", { cwd: self.cwd, detached: false, env: self.env });
  for (const name of Repository.at(self.cwd).files.keys()) if (name.startsWith(BROKEN)) remove(`${self.cwd}/${name}`);
  for (let edits = 1 + below(2); edits > 0; edits--) {
    await pause(between(100, 1500));
    edit(self, "");
    afterEdit();
    if (strikes("hung agent", 0.05, String(self))) await new Promise(() => {});
    if (strikes("agent death", 0.08, String(self))) {
      self.exit(null, "SIGKILL");
      await new Promise(() => {});
    }
  }
  if (threatens("failing work", 0.25)) edit(self, BROKEN);
}

/** The shell around a command agent, which records its exit code in the file that its last argument names. */
export async function commandAgent(self: Process) {
  noteTurn(self);
  await work(self);
  const code = strikes("failing work", 0.1, String(self)) ? 1 : 0;
  put(self.argv.at(-1), `${code}\n`);
  return code;
}

function providerFailure() {
  return pick([
    { class: "transient", throttle: false },
    { class: "transient", throttle: true },
    { class: "limit", resetsAt: wallClock() + 90_000 },
    { class: "credentials" },
    { class: "unclassified" },
  ]);
}

function review() {
  const met = !strikes("failing work", 0.15, "in review");
  const verdict = met ? "approve" : "request_changes";
  return { verdict, summary: "Read.", criteria: [{ number: 1, met, evidence: "Its files." }], changes: [] };
}

/** A model's agent, which speaks with `stand-ins/drivers.ts`. */
export async function modelAgent(self: Process) {
  const [stdin, stdout] = self.stdio;
  const [, resumed] = self.argv;
  const say = (line: object) => stdout.write(JSON.stringify(line));
  const session = resumed || `session-${self.start}`;
  noteTurn(self);
  if (!resumed) ledger.sessions.set(session, []);
  say({ session });
  await pause(between(5, 200));
  stdin.on("data", async (line: string) => {
    const { id, text } = JSON.parse(line);
    if (id === "interrupt") return void say({ result: { outcome: "interrupted" } });
    noteMail(session, text);
    if (id !== "packet") count("steer");
    // The worst moment: the agent has the message, and its host has no receipt.
    const host = machine.processes.get(self.parent);
    if (host && text.includes("[Towline message") && strikes("host death", 0.4, String(host)))
      host.exit(null, "SIGKILL");
    await pause(between(5, 400));
    say({ received: id });
  });
  say({ ready: true });
  await pause(450);
  if (strikes("provider failure", 0.2, String(self))) {
    say({ result: { outcome: "errored", message: "The provider failed.", provider: providerFailure() } });
  } else if (self.env.TOWLINE_ATTEMPT_KIND === "review") {
    say({ result: { outcome: "finished", summary: "", answer: review() } });
  } else {
    await work(self, () => say({ tokens: 1 + below(1000) }));
    say({ result: { outcome: "finished", summary: "Done." } });
  }
  await pause(between(1, 50));
  return 0;
}
