import { TowlineError } from "../../core/errors.ts";
import { AS_USER } from "../../core/identity.ts";
import { variablesOf } from "../../core/launch.ts";
import type { Base, Plan } from "../../core/plan.ts";
import type { Task } from "../../core/task.ts";
import { oneLine, shellWord } from "../../core/text.ts";
import { buildLanding } from "../../git/landing.ts";
import { withScratch } from "../../git/scratch.ts";
import { currentCombination, deliveredOn } from "../../store/combinations.ts";
import { eventsAfter, lastEventId } from "../../store/events.ts";
import { landersOf, noCombinedResult } from "../../store/landing.ts";
import { basesOf } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { inLandingOrder } from "../../store/tasks.ts";
import { worktrees } from "../../store/worktrees.ts";
import type { Context } from "../context.ts";
import { asWork, findPlan, planField } from "../find.ts";
import { flag, type Outcome, operation, STEERING, text, USER_ONLY } from "../operation.ts";
import { editorOf, shellOf } from "../programs.ts";
import { boundedDiff, repositoriesOf } from "../repositories.ts";
import { request } from "../request.ts";
import { supplyFor } from "../ring.ts";
import { namesOf } from "../task/names.ts";

const projectField = text("The project's name, for a plan that spans several");

/** The bases that have delivered work, each with that work in landing order. */
function deliveredWork({ store }: Context, { id }: Plan, project: string | undefined): { base: Base; order: Task[] }[] {
  const found = basesOf(store, id)
    .filter((base) => project === undefined || projects.get(store, base.project).name === project)
    .map((base) => ({ base, order: inLandingOrder(store, deliveredOn(store, base)) }))
    .filter(({ order }) => order.length > 0);
  if (found.length > 0) return found;
  const where = project === undefined ? "" : ` in a project named "${oneLine(project, 80)}"`;
  throw new TowlineError(
    "refused",
    `${id} has no delivered work${where} that is still to land.`,
    `towline plan show ${id}`,
  );
}

export const diff = operation({
  input: { plan: planField, stat: flag("Only the files, and how much of each changed"), project: projectField },
  positionals: ["plan"],
  details: "From the base to the delivered tasks combined, which is what `towline land` would add.",
  example: "towline plan diff tags --stat",
  roles: STEERING,
  effect: "reads",
  async run({ plan: given, stat = false, project }, context) {
    const { store } = context;
    const plan = asWork(await findPlan(context, given));
    const parts = [];
    for (const { base, order } of deliveredWork(context, plan, project)) {
      const { mirror, repository, project: own } = repositoriesOf(context, base.id);
      const kept = currentCombination(store, base, order)?.commit;
      const { diff, rest } = await withScratch(mirror, repository, async (git) => {
        const built = kept
          ? { to: kept }
          : await buildLanding(git, base.commit, landersOf(order, { squash: false }), { squash: false, scratch: true });
        if ("to" in built) return boundedDiff(git, base.commit, built.to, stat);
        throw noCombinedResult(store, base, order, built.conflict);
      });
      const whole = rest && !kept ? `towline plan open ${plan.id}` : rest;
      parts.push({
        project: own.name,
        base: base.name,
        from: base.commit,
        tasks: order.map(({ id }) => id),
        diff,
        rest: whole,
      });
    }
    return {
      id: plan.id,
      bases: parts,
      diff: parts.map(({ diff }) => diff).join(""),
      rest: parts.find(({ rest }) => rest)?.rest ?? null,
    };
  },
});

export const open = operation({
  input: {
    plan: planField,
    shell: flag("Open your shell there, also with no terminal"),
    editor: flag("Open $VISUAL or $EDITOR there"),
    project: projectField,
  },
  positionals: ["plan"],
  details:
    "The worktree is set up as a task's is. In a terminal it opens your shell there, and otherwise prints the path. Nothing that you change in it is delivered. It stays until the plan is completed, or is opened again with other work, and is saved before it is removed.",
  example: "towline plan open tags",
  roles: USER_ONLY,
  async run(
    { plan: given, shell, editor, project },
    context,
  ): Promise<Outcome & { id: string; worktree: string; commit: string | null }> {
    const { store, surface } = context;
    if (shell && editor)
      throw new TowlineError("usage", "Give --shell or --editor, not both.", "towline plan open --help");
    const plan = asWork(await findPlan(context, given));
    const [first, ...others] = deliveredWork(context, plan, project);
    const name = (base: Base): string => projects.get(store, base.project).name;
    if (!first || others.some(({ base }) => base.project !== first.base.project)) {
      const fix = `towline plan open ${plan.id} --project ${shellWord(first ? name(first.base) : "")}`;
      throw new TowlineError("ambiguous", `${plan.id} has work in several projects. Say which.`, fix);
    }
    const { environment } = supplyFor(context, plan.id);
    const argv = editor ? editorOf(environment, `towline plan open ${plan.id} --shell`) : shellOf(environment);
    const since = lastEventId(store, plan.id);
    const key = `towline plan open ${plan.id} --project ${shellWord(name(first.base))}`;
    const { progress } = await request(context, plan.id, key, { kind: "open", base: first.base.id });
    for (const { kind, text } of eventsAfter(store, plan.id, since)) if (kind === "warning") surface.warn(text);

    const worktree = worktrees.get(store, progress.worktree ?? null);
    const { path, at: commit } = worktree;
    const message = `${namesOf(first.order, 10)} on ${first.base.name}, in ${path}`;
    if (surface.handOver && (shell || editor || surface.confirm)) {
      surface.note(`${message}. Exit to come back.`);
      await surface.handOver(argv, {
        cwd: path,
        env: { ...environment, ...variablesOf(worktree), ...AS_USER, PWD: path },
        started: () => {},
      });
    }
    return { id: plan.id, worktree: path, commit, message, next: `towline land ${plan.id}` };
  },
});
