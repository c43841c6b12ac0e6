import { describeClash, describeLeftOut } from "../../core/combination.ts";
import { TowlineError } from "../../core/errors.ts";
import { footsOf } from "../../core/landing.ts";
import type { Task } from "../../core/task.ts";
import { tipOfBase } from "../../git/base-branch.ts";
import { buildLanding } from "../../git/landing.ts";
import { notLocal, refuseIfInTheWay, refuseIfRewritten } from "../../git/landing-refusals.ts";
import { withScratch } from "../../git/scratch.ts";
import { combinations } from "../../store/combinations.ts";
import { clashOf, landersOf } from "../../store/landing.ts";
import type { Context } from "../context.ts";
import { repositoriesOf } from "../repositories.ts";
import { request } from "../request.ts";
import type { LandResult } from "./result.ts";
import { awaitTidying, describeLanding } from "./result.ts";

export async function previewLanding(
  context: Context,
  key: string,
  due: readonly Task[],
  squash: boolean,
): Promise<LandResult["bases"]> {
  const previews: LandResult["bases"] = [];
  for (const id of new Set(due.map(({ base }) => base))) {
    const { base, project, mirror, repository } = repositoriesOf(context, id);
    const tip = await tipOfBase(repository, base);
    if (!tip?.isLocal) throw notLocal(base, project);
    const order = due.filter((task) => task.base === id);
    const steps = await withScratch(mirror, repository, async (git) => {
      if (!squash) await refuseIfRewritten(git, base.name, tip.commit, footsOf(order), `${key} --squash`);
      const built = await buildLanding(git, tip.commit, landersOf(order, { squash }), { squash, scratch: true });
      if ("conflict" in built) {
        const clash = describeClash(built.conflict.task, base.name, clashOf(context.store, order, built.conflict));
        throw new TowlineError(
          "refused",
          `It would not land: ${clash}. Starting the plan checks its tasks against ${base.name} as it is now, and gives the fix.`,
          `towline plan start ${base.plan}`,
        );
      }
      await refuseIfInTheWay(repository, git, base.name, tip.commit, built.to);
      return built.steps;
    });
    previews.push(describeLanding(context, id, tip.commit, null, steps));
  }
  return previews;
}

export async function landLocally(
  context: Context,
  plan: string,
  key: string,
  chosen: readonly Task[],
  squash: boolean,
): Promise<LandResult["bases"]> {
  const { store } = context;
  const ids = chosen.map(({ id }) => id);
  const { progress } = await request(context, plan, key, { kind: "land", tasks: ids, squash });
  const checked = (progress.landings ?? []).flatMap(({ combination }) => combinations.get(store, combination).checks);
  for (const line of describeLeftOut(checked)) context.surface.warn(line);
  await awaitTidying(context, plan, ids);
  return (progress.landings ?? []).map(({ base, from, to, steps }) => describeLanding(context, base, from, to, steps));
}
