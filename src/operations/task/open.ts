import { existsSync } from "node:fs";
import { findProgram } from "../../agents/installed.ts";
import { profileOf } from "../../agents/profiles.ts";
import type { Cause } from "../../core/cause.ts";
import { blocked } from "../../core/decide.ts";
import { TowlineError } from "../../core/errors.ts";
import { AS_USER } from "../../core/identity.ts";
import { variablesOf } from "../../core/launch.ts";
import type { Environment } from "../../core/plan.ts";
import { startOf } from "../../core/stack.ts";
import { agentOf, type Task, type TaskChange } from "../../core/task.ts";
import { shellWord } from "../../core/text.ts";
import { isHere } from "../../core/whereabouts.ts";
import { sessionToResume } from "../../store/attempts.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { bases, plans } from "../../store/plans.ts";
import { redirectTask, takeWorkByHand } from "../../store/redirect.ts";
import { openReplicasOf } from "../../store/replicas.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { awaitsUpdate, oweWorktree, worktreeOf, worktrees } from "../../store/worktrees.ts";
import { processTable } from "../../system/process-table.ts";
import { identify, straysIn } from "../../system/process-tree.ts";
import type { Context } from "../context.ts";
import { asWork, findTask, taskField } from "../find.ts";
import { flag, operation, USER_ONLY } from "../operation.ts";
import { editorOf, shellOf } from "../programs.ts";
import { awaitEffect, changePlan, supplyFor } from "../ring.ts";
import { refuseIfEnded } from "../submit/activate.ts";
import { goesOn, outcomeOf, refusal, refuseIfFinal } from "./outcome.ts";
import { isOpened } from "./worktree.ts";

function openedBy(...pids: number[]): TaskChange {
  const cause: Cause = { kind: "opened", boot: processTable.bootId(), processes: pids.map(identify) };
  return { status: "blocked", block: { cause, during: "working" } };
}

function programFor(
  context: Context,
  task: Task,
  env: Environment,
  { shell, editor }: { shell?: boolean; editor?: boolean },
): string[] {
  const ownShell = shellOf(env);
  if (shell) return ownShell;
  if (editor) return editorOf(env, `towline task open ${task.id} --shell`);
  const agent = agentOf(task);
  const argv = profileOf(agent, task.spec.settings, env).interactive(sessionToResume(context.store, task));
  if (!argv) context.surface.warn(`${agent.name} has no interface of its own, so this is a shell.`);
  else if (!findProgram(argv[0] ?? "", env))
    throw new TowlineError("no_agent", `There is no \`${argv[0]}\` on PATH.`, `towline task open ${task.id} --shell`);
  return argv ?? ownShell;
}

export const open = operation({
  input: { task: taskField, shell: flag("Open your shell there"), editor: flag("Open $VISUAL or $EDITOR there") },
  positionals: ["task"],
  details:
    "It opens the agent's own interface, on the task's session. A running turn is stopped first, and you are then the one writer. When you exit, Towline commits and verifies what is there.",
  example: "towline task open tags/search --shell",
  roles: USER_ONLY,
  async run(input, context) {
    const { store, surface } = context;
    if (input.shell && input.editor)
      throw new TowlineError("usage", "Give --shell or --editor, not both.", "towline task open --help");
    const seen = asWork(await findTask(context, input.task));
    const { id, plan } = seen;
    refuseIfEnded(plans.get(store, plan));
    refuseIfFinal(seen);
    const worktree = worktreeOf(store, seen);
    if (!surface.handOver) throw refusal(seen, "can be opened only from a command line");
    const [replica] = openReplicasOf(store, seen);
    if (replica)
      throw refusal(seen, "is being done by its replicas, so open one of those", `towline task open ${replica.id}`);
    const toBranch = ["git", "-C", bases.get(store, seen.base).checkout, "switch", seen.branch]
      .map(shellWord)
      .join(" ");
    if (!worktree && seen.status === "delivered" && seen.replication)
      throw refusal(seen, "was done by a replica, and has no worktree; commit to its branch instead", toBranch);
    if (worktree && !isHere(worktree)) {
      const away = `has its worktree on ${worktree.machine}, and only one on this machine can be opened`;
      if (seen.status === "delivered" && !seen.replicaOf)
        throw refusal(seen, `${away}; commit to its branch instead`, toBranch);
      const ways = "steer it with `towline send`, or give it `on: [local]` and retry it with --fresh";
      throw refusal(seen, `${away}; ${ways}`, `towline task logs ${id}`);
    }
    if (!worktree || !existsSync(worktree.path) || seen.block?.cause.kind === "folder-taken")
      throw refusal(seen, "has no worktree yet");
    const env = { ...supplyFor(context, plan).environment, ...variablesOf(worktree), ...AS_USER, PWD: worktree.path };
    const argv = programFor(context, seen, env, input);

    const { generation } = await changePlan(context, plan, () => {
      const task = tasks.get(store, id);
      refuseIfFinal(task);
      if (isOpened(task)) throw refusal(task, "is open by hand already");
      if (task.status === "cancelled" || task.epoch !== seen.epoch)
        throw refusal(task, `is ${task.status}`, `towline task retry ${id}`);
      if (worktreeOf(store, task)?.at !== startOf(task)) oweWorktree(store, task, "update");
      return redirectTask(store, task, openedBy(process.pid), "The user opened it.");
    });
    const whileOurs = (act: (task: Task) => void): boolean =>
      store.write(() => {
        const task = tasks.get(store, id);
        const isOurs = task.generation === generation && task.block?.cause.kind === "opened";
        if (isOurs) act(task);
        return isOurs;
      });
    await awaitEffect(context, plan, "its agent to stop", () => !openLaunchOf(store, id) && !awaitsUpdate(store, seen));
    const processes = straysIn(worktree).filter(({ pid }) => pid !== process.pid && pid !== process.ppid);
    if (processes.length > 0) {
      whileOurs((task) =>
        moveTask(store, task, {
          status: "blocked",
          block: { cause: { kind: "stray", path: worktree.path, processes }, during: "working" },
        }),
      );
      throw refusal(
        seen,
        `may still have a writer: process ${processes[0]?.pid}. End that first`,
        `towline task open ${id}`,
      );
    }

    const { owed, warning } = worktrees.get(store, worktree.id);
    if (owed === "update") {
      const message = `its branch has moved, and ${worktree.path} could not follow: ${warning}`;
      whileOurs((task) => moveTask(store, task, blocked(task, { kind: "error", message })));
      throw refusal(seen, `cannot be opened: ${message}`, `towline task retry ${id}`);
    }

    surface.note(`You are now the one writer in ${worktree.path}. Exit to hand it back.`);
    const started = (pid: number): void => void whileOurs(() => tasks.update(store, id, openedBy(process.pid, pid)));
    await surface.handOver(argv, { cwd: worktree.path, env, started });
    const handedBack = await changePlan(context, plan, () => whileOurs((task) => takeWorkByHand(store, task)));
    return handedBack
      ? goesOn(store, id, [`${id} is handed back, and what is there will be verified.`])
      : outcomeOf(
          store,
          id,
          [`${id} was redirected while it was open. Your changes are still in ${worktree.path}.`],
          null,
        );
  },
});
