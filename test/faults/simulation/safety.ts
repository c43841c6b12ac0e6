import { markOf } from "../../../src/core/message.ts";
import { Store } from "../../../src/store/store.ts";
import { remote } from "./git/commands.ts";
import { ancestorsOf, treeIdOf, treeOf } from "./git/objects.ts";
import { Repository } from "./git/repository.ts";
import { hasArrived, ledger, noteWriting } from "./ledger.ts";
import { disk, entryAt } from "./machine/disk.ts";
import { machine, processesOf } from "./machine/processes.ts";
import { PLAN, type Project, users } from "./project.ts";
import { forge } from "./stand-ins/forge.ts";
import { connect, database } from "./stand-ins/sqlite.ts";
import { count, note, violate, wallClock } from "./world.ts";

export const store = new Store(connect(), wallClock);

export const countedTokens = () => store.all("SELECT total(tokens) AS tokens FROM meters")[0].tokens;

/** The rules that hold after every step. Each is looked at again only when something that it rests on has changed. */
export class Safety {
  private seen = { writes: 0, removals: 0, started: 0, attempt: 0 };
  private readonly states = new Map<string, string>();

  constructor(private readonly project: Project) {}

  check() {
    const { seen } = this;
    if (seen.started !== machine.started) this.checkProcesses();
    if (seen.removals !== disk.removals) this.checkWork();
    if (seen.writes !== database.writes) this.checkStore();
    [seen.started, seen.removals, seen.writes] = [machine.started, disk.removals, database.writes];
  }

  private checkProcesses() {
    for (const each of processesOf("agent", "job")) noteWriting(each, each.cwd);
    const agents = processesOf("agent");
    if (agents.length > this.project.maxParallel) violate("slots", `${agents.join(", ")} run at once`);
  }

  /** What an agent has made is in its worktree, or else in the user's repository. */
  private checkWork() {
    const holds = (repository: Repository, { file, commit }) =>
      repository.refs().some(([, tip]) => {
        const commits = ancestorsOf(tip);
        return commit ? commits.has(commit) : [...commits].some((each) => treeOf(each).has(file));
      });
    for (const work of ledger.work) {
      const { worktree, file, commit } = work;
      if (file && entryAt(`${worktree}/${file}`)) continue;
      if (!holds(Repository.at(worktree), work) && !holds(users, work))
        violate("nothing is lost", `${file ?? commit} of ${worktree}`);
    }
  }

  private checkStore() {
    const tasks = store.all("SELECT id, status, head, parent, branch FROM tasks");
    for (const task of tasks) {
      const state = `${task.status} at ${task.head} on ${task.parent}`;
      if (this.states.get(task.id) === state) continue;
      this.states.set(task.id, state);
      note(`${task.id} is ${state}`);
      if (task.status === "delivered") this.checkDelivery(task, this.needsOf(task.id, tasks));
    }
    for (const attempt of store.all("SELECT id, task, number, parent FROM attempts WHERE id > ?", this.seen.attempt)) {
      this.seen.attempt = attempt.id;
      for (const { id: need, status, head, isMet } of this.needsOf(attempt.task, tasks)) {
        if (!isMet) violate("needs come first", `${attempt.task} starts while ${need} is ${status}`);
        // A later attempt may finish uncollected work on the old parent, and the task is restacked before its delivery.
        else if (attempt.number === 1 && !ancestorsOf(attempt.parent).has(head))
          violate("needs come first", `${attempt.task} starts without the head of ${need}`);
      }
    }
    if (countedTokens() > ledger.tokens.told)
      violate("usage counts once", `${countedTokens()} of ${ledger.tokens.told}`);
    for (const message of store.all("SELECT number FROM messages WHERE state = 'delivered'"))
      if (!hasArrived(markOf(message))) violate("a message arrives once", `${markOf(message)} has not arrived`);
  }

  /** A need that is reopened stays met while the task stands on a delivered one that holds its head. */
  private needsOf(task: string, tasks) {
    const find = (wanted: string) => tasks.find(({ id }) => id === wanted);
    const parents = store.all("SELECT need FROM edges WHERE task = ? AND parent", task).map(({ need }) => find(need));
    const isHeld = (need) =>
      parents.some(({ status, head }) => status === "delivered" && ancestorsOf(head).has(need.head));
    return this.project.tasks
      .find(({ id }) => `${PLAN}/${id}` === task)
      .needs.map((need) => find(`${PLAN}/${need}`))
      .map((need) => ({ ...need, isMet: need.status === "delivered" || isHeld(need) }));
  }

  private checkDelivery({ id, head, parent, branch }, needs) {
    const refuse = (why: string) => violate("delivered means verified", `${id} at ${head}: ${why}`);
    const sql = "SELECT verdict FROM evidence WHERE task = ? AND head = ? AND parent = ? ORDER BY id DESC";
    const verdict = store.all(sql, id, head, parent)[0]?.verdict;
    count("delivery", id);
    if (verdict !== "verified") refuse(`its evidence is ${verdict}`);
    if (!ledger.passed.has(treeIdOf(head))) refuse("no check has passed on its tree");
    if (!ancestorsOf(head).has(parent)) refuse("it is not built on its parent");
    for (const need of needs)
      if (!need.isMet || !ancestorsOf(parent).has(need.head)) refuse(`it is not built on ${need.id}`);
    if (users.ref(`refs/heads/${branch}`) !== head) refuse("the user's repository lacks its branch");
    if (!this.project.publishes || treeIdOf(head) === treeIdOf(parent)) return;
    if (remote.ref(`refs/heads/${branch}`) !== head) refuse("it is not pushed");
    if (!forge.pulls.some((pull) => pull.head.branch === branch)) refuse("it has no pull request");
  }
}
