import { blocked, unslotted } from "../core/decide.ts";
import type { PacketFacts } from "../core/packet.ts";
import { branchOf, shortIdOf, type Task, type TaskChange } from "../core/task.ts";
import { listOf } from "../core/text.ts";
import { findClash } from "../git/delivery.ts";
import { fileAt, joinHeads } from "../git/history.ts";
import { edgesFrom, hasUnmetNeed } from "../store/edges.ts";
import { plans } from "../store/plans.ts";
import { startTaskOver } from "../store/redirect.ts";
import { moveTask, outdatedParents, tasks } from "../store/tasks.ts";
import { attemptOf } from "./attempt.ts";
import { type Controller, type Site, siteOf } from "./controller.ts";
import { branchTaken, ownCommits } from "./deliver.ts";
import { launchHost, unchanged } from "./launching.ts";
import { offerPort } from "./worktrees.ts";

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
    const after = moveTask(store, now, goesOn ? footing : unslotted(now));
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
