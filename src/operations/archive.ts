import { existsSync } from "node:fs";
import { type ArchiveObstacle, describeObstacles, modeFor, obstaclesOf } from "../core/archive.ts";
import { TowlineError } from "../core/errors.ts";
import { type Worktree, warningOf } from "../core/launch.ts";
import type { ArchiveMode } from "../core/request.ts";
import type { Task, TaskStatus } from "../core/task.ts";
import { shellWord } from "../core/text.ts";
import { describePath, isHere } from "../core/whereabouts.ts";
import { inspectWorktree, surprisesIn } from "../git/inspection.ts";
import { WorktreeFolder } from "../git/worktree.ts";
import { archiveFactsOf, worktreesLeft } from "../store/archive.ts";
import { replicasOf, withReplicas } from "../store/replicas.ts";
import { openRequest } from "../store/requests.ts";
import { tasks, tasksOfPlan } from "../store/tasks.ts";
import { worktreeHere } from "../store/worktrees.ts";
import type { Context } from "./context.ts";
import { asWork, findTarget, type Target } from "./find.ts";
import { withLandings } from "./landings.ts";
import { flag, type Outcome, operation, requiredText, USER_ONLY } from "./operation.ts";
import { repositoriesOf } from "./repositories.ts";
import { request } from "./request.ts";
import { pullsLeftOpen } from "./task/kept.ts";
import { refuseReplica } from "./task/replicas.ts";

export interface ArchiveResult extends Outcome {
  plan: string;
  dryRun: boolean;
  /** `worktrees` are the paths of those that are still there, with " on <machine>" for a joined one's. */
  tasks: { id: string; status: TaskStatus; how: ArchiveMode | null; worktrees: string[]; warnings: string[] }[];
  obstacles: ArchiveObstacle[];
}

const FLAGS: Record<ArchiveMode, string> = { landed: "--landed", abandoned: "--abandon", forced: "--force" };

export const archive = operation({
  input: {
    target: requiredText("A plan or a task"),
    landed: flag("Its work is in the base, which git must prove"),
    abandon: flag("Its work is given up"),
    force: flag(
      "Archive a delivered, landed or cancelled task whatever is in the way, and keep what cannot be removed",
    ),
    dryRun: flag("List what is in the way, and change nothing"),
  },
  positionals: ["target"],
  details:
    "It removes the worktrees, with their build output. Branches stay, and so do the saved commits under refs/towline/. Archiving is final: the task takes no more messages or retries.",
  example: "towline archive tags --landed",
  roles: USER_ONLY,
  effect: "destroys",
  async run({ target: given, landed, abandon, force, dryRun = false }, context): Promise<ArchiveResult> {
    const { store } = context;
    const target = asWork(await findTarget(context, given));
    const { id, plan, task } = target;
    refuseReplica(task, (owner) => `towline archive ${owner} ${landed ? "--landed" : "--abandon"} --dry-run`);
    const all = task ? [task] : tasksOfPlan(store, plan.id);
    const report = (message: string, obstacles: ArchiveObstacle[] = []): ArchiveResult =>
      describe(context, target, all, { message, obstacles, dryRun });
    if (landed && abandon)
      throw new TowlineError("usage", "Give --landed or --abandon, not both.", "towline archive --help");
    const mode = force ? "forced" : landed ? "landed" : abandon ? "abandoned" : undefined;
    const key = `towline archive ${shellWord(id)} ${FLAGS[mode ?? "landed"]}`;
    const joined = dryRun ? undefined : openRequest(store, plan.id, key)?.wish;
    if ((task ?? plan).status === "archived" && !joined) return report(`${id} is archived already.`);
    if (!mode)
      throw new TowlineError("usage", "Say what became of the work: --landed, or --abandon.", `${key} --dry-run`);

    const unarchived = all.filter(({ status }) => status !== "archived");
    const open = withReplicas(store, await withLandings(context, unarchived));
    const { obstacles, heads } = joined
      ? { obstacles: [], heads: {} }
      : await inspect(context, open, mode, { wholePlan: !task, passive: dryRun });
    if (obstacles.length > 0) {
      const message = `${id} cannot be archived:\n${describeObstacles(obstacles)}`;
      const first = obstacles[0]?.fix ?? null;
      throw new TowlineError(
        "refused",
        message,
        first?.startsWith("towline land ") ? `towline land ${shellWord(id)}` : first,
        report(message, obstacles),
      );
    }
    if (dryRun) return { ...report(`Nothing stands in the way of archiving ${id}. Nothing was changed.`), next: key };
    await request(context, plan.id, key, {
      kind: "archive",
      tasks: open.map((each) => each.id),
      mode,
      wholePlan: !task,
      heads,
    });
    const how = { landed: "", abandoned: ", and gave up its work", forced: " by force" }[mode];
    return report([`Archived ${id}${how}.`, ...pullsLeftOpen(store, open)].join("\n"));
  },
});

/** Every obstacle, and where each task's worktree is. */
async function inspect(
  context: Context,
  open: readonly Task[],
  wanted: ArchiveMode,
  { wholePlan, passive }: { wholePlan: boolean; passive: boolean },
): Promise<{ obstacles: ArchiveObstacle[]; heads: Record<string, string> }> {
  const obstacles: ArchiveObstacle[] = [];
  const heads: Record<string, string> = {};
  for (const task of open) {
    const mode = modeFor(task, wanted, wholePlan);
    obstacles.push(...obstaclesOf(archiveFactsOf(context.store, task), mode));
    // On a joined machine the host looks, and keeps a worktree that holds a surprise.
    const worktree = worktreeHere(context.store, task);
    const folder = worktree && mode !== "forced" && !task.fate ? folderOf(context, worktree) : undefined;
    if (!worktree || folder?.state !== "ours" || !folder.notes.populated) continue;
    const found = await inspectWorktree(folder, { passive });
    const branch = task.branch;
    // Commits that are given up are saved like the rest. Among landed work they would be lost from sight.
    const head = mode === "landed" ? worktree.at : null;
    if (found.head) heads[task.id] = found.head;
    const git = `git -C ${shellWord(worktree.path)}`;
    const fixes = {
      branch: `${git} switch ${shellWord(branch)}`,
      head: `towline archive ${task.id} --abandon`,
      dirt: `${git} stash push --include-untracked`,
    };
    for (const { kind, text } of surprisesIn(found, { branch, head }))
      obstacles.push({ task: task.id, kind, text: `has a worktree that ${text}`, fix: fixes[kind] });
  }
  return { obstacles, heads };
}

function folderOf(context: Context, { path, token, base: id }: Worktree): WorktreeFolder {
  const { base, project, mirror } = repositoriesOf(context, id);
  const source = { checkout: base.checkout, gitDir: project.gitDir };
  return new WorktreeFolder({ path, token, base, source, mirror: mirror.cwd }, context.environment());
}

function describe(
  { store }: Context,
  { plan }: Target,
  all: readonly Task[],
  { message, ...rest }: Pick<ArchiveResult, "message" | "obstacles" | "dryRun">,
): ArchiveResult {
  const described = all.map(({ id }) => {
    const { status, archived } = tasks.get(store, id);
    const left = worktreesLeft(store, [id, ...replicasOf(store, id).map((replica) => replica.id)]).filter(
      (worktree) => !isHere(worktree) || existsSync(worktree.path),
    );
    return {
      id,
      status,
      how: archived?.how ?? null,
      worktrees: left.map(describePath),
      warnings: left.flatMap(warningOf),
    };
  });
  const lines = described.flatMap(({ status, worktrees, warnings }) =>
    status === "archived"
      ? warnings
      : rest.obstacles.length > 0
        ? []
        : worktrees.map((path) => `It would remove ${path}`),
  );
  const shown =
    lines.length > 50 ? [...lines.slice(0, 50), `… and ${lines.length - 50} more, which --json lists.`] : lines;
  return { plan: plan.id, tasks: described, ...rest, message: [message, ...shown].join("\n"), next: null };
}
