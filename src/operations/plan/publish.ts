import { existsSync } from "node:fs";
import type { Plan } from "../../core/plan.ts";
import { readIssueSettings } from "../../intake/issue-plan.ts";
import { lastEventId } from "../../store/events.ts";
import { plans } from "../../store/plans.ts";
import { withdrawLandings } from "../../store/requests.ts";
import type { Context } from "../context.ts";
import { asWork, findPlan, planField } from "../find.ts";
import { openLink, requireLink } from "../forge.ts";
import { flag, OPERATING, operation } from "../operation.ts";
import { changePlan } from "../ring.ts";
import { refuseIfEnded } from "../submit/activate.ts";
import type { Pin } from "../submit/bases.ts";
import { announceBases, storeBase } from "../submit/bases.ts";
import { sourcesFor } from "../submit/project.ts";
import { reloadPlan } from "../submit/reload.ts";
import { pinRemoteBase, refuseUnpublishable, withPublishing } from "../submit/remote-base.ts";
import { repinBases } from "../submit/repin.ts";
import { currentSummary, followPlan, requireDone } from "./follow.ts";
import type { PlanSummary } from "./summary.ts";

export const publish = operation({
  input: { plan: planField, detach: flag("Return at once") },
  positionals: ["plan"],
  details:
    "What is delivered is pushed from the bottom up, and the other tasks follow when they are. From here on the base is the forge's. It returns as `run` does.",
  example: "towline plan publish tags",
  roles: OPERATING,
  effect: "destroys",
  async run({ plan: given, detach }, context): Promise<PlanSummary> {
    const { store } = context;
    const plan = asWork(await findPlan(context, given));
    const { id } = plan;
    refuseIfEnded(plan);
    const pins = await Promise.all(
      (await repinBases(context, id)).map((pin) => (pin.forge?.pullRequests ? pin : pinOnForge(context, plan, pin))),
    );
    await refuseUnpublishable(context, id, pins);
    await announceBases(context, pins);
    const since = lastEventId(store, id);
    await changePlan(context, id, () => {
      if (!plan.flags.pr) withdrawLandings(store, id);
      plans.update(store, id, { flags: { ...plans.get(store, id).flags, pr: true } });
      for (const pin of pins) storeBase(store, id, pin);
    });
    return detach || plan.status === "draft"
      ? currentSummary(context, id)
      : requireDone(await followPlan(context, id, since));
  },
});

/** The plan's file has a say in the settings, for as long as it is there. */
async function pinOnForge(context: Context, plan: Plan, { repository, name }: Pin): Promise<Pin> {
  const loaded = plan.selector || !existsSync(plan.file) ? undefined : await reloadPlan(context, plan, {});
  const own = loaded?.tasks.find(({ pin }) => pin.repository.gitDir === repository.gitDir);
  const { forge, pullRequests } =
    own && loaded
      ? { forge: own.forge, pullRequests: loaded.pullRequests }
      : readIssueSettings(await sourcesFor(context, repository, {}));
  const link = withPublishing(await requireLink(repository, forge), { ...plan.flags, pr: true }, pullRequests);
  return pinRemoteBase(repository, await openLink(context, repository, link), name);
}
