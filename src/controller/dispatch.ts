import { blocked } from "../core/decide.ts";
import { buildPacket, type DeliveredNeed, type PacketFacts } from "../core/packet.ts";
import { redact, secretsOf } from "../core/secrets.ts";
import { branchOf, shortIdOf, type Task, type TaskChange } from "../core/task.ts";
import { fillTemplate, listOf } from "../core/text.ts";
import { findClash } from "../git/delivery.ts";
import { fileAt, joinHeads } from "../git/history.ts";
import { attempts, closingSummary, openAttempt, sessionToResume } from "../store/attempts.ts";
import { edgesFrom, hasUnmetNeed } from "../store/edges.ts";
import { hadTurn } from "../store/launches.ts";
import { bases, plans } from "../store/plans.ts";
import { startTaskOver } from "../store/redirect.ts";
import { moveTask, outdatedParents, tasks } from "../store/tasks.ts";
import { type Controller, type Site, siteOf } from "./controller.ts";
import { branchTaken, ownCommits } from "./deliver.ts";
import { type LaunchRequest, launchHost, unchanged } from "./launching.ts";
import { offerPort, taskWorktree } from "./worktrees.ts";

const RULE_FILES = ["AGENTS.md", "CLAUDE.md"];
const rulesByCommit = new Map<string, Promise<PacketFacts["rules"]>>();

/** Starts the next attempt of a task that has been given a slot. */
export async function dispatch(controller: Controller, task: Task): Promise<void> {
  const { store } = controller;
  if (task.attempts === 0 && outdatedParents(store, task).length > 0) {
    return store.write(() => {
      const now = unchanged(store, task);
      if (now) startTaskOver(store, now, "its needs have been done again, so it gets a new parent");
    });
  }
  const site = siteOf(controller, task.base);
  const [footing, rules, port] = await Promise.all([
    findFooting(controller, site, task),
    rulesOf(site),
    offerPort(controller, task.spec.settings),
  ]);
  await launchHost(controller, () => {
    const now = unchanged(store, task);
    if (!now) return undefined;
    // The user may have stopped the plan, or held the task, in the meantime.
    const goesOn = plans.get(store, now.plan).status === "active" && !now.held;
    const after = moveTask(store, now, goesOn ? footing : { status: "ready" });
    return after.status === "working" ? attemptOf(controller, after, rules, port) : undefined;
  });
}

/** What the task is built on, or why it cannot start. */
async function findFooting({ store }: Controller, site: Site, task: Task): Promise<TaskChange> {
  if (task.parent === null && hasUnmetNeed(store, task.id)) return { status: "waiting" };
  const parents = edgesFrom(store, task.id)
    .filter(({ parent }) => parent)
    .map(({ need }) => need);
  const heads = parents.flatMap((id) => tasks.get(store, id).head ?? []);

  const clash = task.head === null && (await findClash(site.repository, branchOf(task), ownCommits(store, task)));
  if (clash) return blocked(task, branchTaken(site, clash));
  if (task.parent !== null) return { status: "working" };
  if (heads.length === 1) return { status: "working", parent: heads.join(), builtOn: heads };
  if (heads.length === 0 || task.spec.settings.layout === "wait")
    return { status: "working", parent: site.base.commit };

  const { commit: parent, conflicts } = await joinHeads(
    site.mirror,
    heads,
    `Join ${listOf(parents.map(shortIdOf), 20)}`,
  );
  if (conflicts.length === 0) return { status: "working", parent, builtOn: heads };
  return {
    parent,
    builtOn: heads,
    conflicts,
    ...blocked(task, { kind: "conflict", tasks: parents, files: conflicts }),
  };
}

/** From the base, since a task's branch is an agent's word. */
function rulesOf({ mirror, base }: Site): Promise<PacketFacts["rules"]> {
  const read = async (): Promise<PacketFacts["rules"]> => {
    const texts = await Promise.all(RULE_FILES.map((name) => fileAt(mirror, base.commit, name)));
    return RULE_FILES.flatMap((name, index) => {
      const text = texts[index];
      return text?.trim() && texts.indexOf(text) === index ? [{ name, text }] : [];
    });
  };
  const rules = rulesByCommit.get(base.commit) ?? read();
  rulesByCommit.set(base.commit, rules);
  rules.catch(() => rulesByCommit.delete(base.commit));
  return rules;
}

function attemptOf(
  controller: Controller,
  task: Task,
  rules: PacketFacts["rules"],
  port: number | null,
): LaunchRequest {
  const { store } = controller;
  const { contract, settings } = task.spec;
  const parent = task.parent ?? "";
  const worktree = taskWorktree(controller, task, port);
  // An attempt is still open when its turn ended and its host did not get to commit. It needs no new worker.
  const unfinished = openAttempt(store, task.id);
  const { number, kind } = unfinished ?? { number: task.attempts + 1, kind: task.next.kind };
  const turn = unfinished
    ? null
    : { agent: settings.agent, packet: packetFor(controller, task, rules), resume: sessionToResume(store, task) };
  const facts = {
    task: task.id,
    number,
    kind,
    epoch: task.epoch,
    agent: settings.agent,
    session: null,
    contract,
    parent,
  };
  const attempt =
    unfinished?.id ??
    attempts.insert(store, {
      ...facts,
      packet: turn?.packet ?? "",
      turn: null,
      head: null,
      startedAt: store.now(),
      endedAt: null,
    });
  const text = unfinished
    ? `collecting the finished turn of attempt ${number}`
    : `attempt ${number} (${kind}) with ${settings.agent.name}`;
  moveTask(store, task, { status: "working", attempts: number }, text);

  const values = { title: contract.title, task: task.shortId, plan: task.plan, attempt: String(number), kind };
  return {
    purpose: "attempt",
    worktree,
    task,
    attempt,
    variables: { TOWLINE_ATTEMPT: String(number), TOWLINE_ATTEMPT_KIND: kind },
    work: {
      kind: "attempt",
      branch: branchOf(task),
      parent,
      head: task.head,
      holdsWork: unfinished !== undefined || (task.next.interrupted !== undefined && hadTurn(store, worktree)),
      turn,
      commitMessage: fillTemplate(settings.commitMessage, values),
    },
  };
}

function packetFor({ store, environments }: Controller, task: Task, rules: PacketFacts["rules"]): string {
  const projectOf = ({ base }: Task): number => bases.get(store, base).project;
  const needs = edgesFrom(store, task.id)
    .filter(({ kind }) => kind === "need")
    .map(({ need: id }): DeliveredNeed => {
      const need = tasks.get(store, id);
      const inWorktree = projectOf(need) === projectOf(task);
      return {
        id,
        title: need.spec.contract.title,
        inWorktree,
        changes: need.changes,
        summary: closingSummary(store, need),
      };
    });
  const { brief } = plans.get(store, task.plan);
  const packet = buildPacket({ task, number: task.attempts + 1, brief, parent: task.parent ?? "", rules, needs });
  return redact(packet, secretsOf({ ...environments.of(task.plan), ...task.spec.settings.env }));
}
