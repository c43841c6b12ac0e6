import { ForgeError } from "../core/forge-error.ts";
import type { Claimant, Proof } from "../core/landing.ts";
import type { Task } from "../core/task.ts";
import { tipOfBase } from "../git/base-branch.ts";
import { branchesBeside } from "../git/delivery.ts";
import type { Git } from "../git/git.ts";
import { surveyLandings } from "../git/landing-survey.ts";
import { withScratch } from "../git/scratch.ts";
import { claimantsOf, hasLandedTask } from "../store/landing.ts";
import { tasks } from "../store/tasks.ts";
import type { Context } from "./context.ts";
import { openLink } from "./forge.ts";
import { repositoriesOf } from "./repositories.ts";

/**
 * The tasks as they will be once the controller has read the user's branches and looked at their
 * bases. It changes nothing.
 */
export async function withLandings(context: Context, some: readonly Task[]): Promise<Task[]> {
  const looks = await Promise.all([...new Set(some.map(({ base }) => base))].map((base) => look(context, base)));
  return some.map((stored) => {
    const { head = stored.head, proof } = looks.find((found) => found.has(stored.id))?.get(stored.id) ?? {};
    const task = { ...stored, head };
    if (!proof || task.status === "archived") return task;
    if (proof.state === "landed") return { ...task, status: "landed", landed: proof.commit, landingDoubt: null };
    if (proof.state === "partly") return { ...task, parent: proof.head };
    const status = task.status === "landed" ? "delivered" : task.status;
    return { ...task, status, landed: null, landingDoubt: proof.state === "absent" ? null : proof.state };
  });
}

async function look(context: Context, baseId: number): Promise<Map<string, { head: string; proof?: Proof }>> {
  const { store } = context;
  const { base, mirror, repository } = repositoriesOf(context, baseId);
  const stored = claimantsOf(store, base);
  if (stored.length === 0) return new Map();
  const names = new Map(stored.map(({ id }) => [id, tasks.get(store, id).branch]));
  const branches = await branchesBeside(repository, [...names.values()]);
  return withScratch(mirror, repository, async (git) => {
    const tip = (await tipOnForge(context, baseId, git)) ?? (await tipOfBase(repository, base));
    const claimants: Claimant[] = [];
    for (const claimant of stored) {
      const { copied, landed } = tasks.get(store, claimant.id);
      const head = branches.get(names.get(claimant.id) ?? "");
      const isMoved = head && !landed && copied === claimant.head && head !== copied && head !== claimant.parent;
      const isOwn =
        isMoved && (await git.isAncestor(claimant.parent, head)) && !(tip && (await git.isAncestor(head, tip.commit)));
      claimants.push(isOwn ? { ...claimant, head } : claimant);
    }
    const mayHold = tip && (tip.commit !== base.first || hasLandedTask(store, base));
    const found = mayHold ? await surveyLandings(git, tip.commit, claimants) : undefined;
    return new Map(claimants.map(({ id, head }) => [id, { head, proof: found?.get(id)?.proof }]));
  });
}

/** With its commit fetched into `git`. Undefined while the forge cannot be reached, when the last fetch must do. */
async function tipOnForge(context: Context, baseId: number, git: Git): Promise<{ commit: string } | undefined> {
  const { base, project } = repositoriesOf(context, baseId);
  if (!base.forge?.pullRequests) return undefined;
  try {
    const remote = await (await openLink(context, project, base.forge)).remote();
    const commit = await remote.tip(git, base.name);
    if (commit) await remote.fetch(git, commit);
    return commit ? { commit } : undefined;
  } catch (error) {
    if (error instanceof ForgeError) return undefined;
    throw error;
  }
}
