import { profileOf } from "../../agents/profiles.ts";
import { lackingConsents } from "../../core/consent.ts";
import { groupBy } from "../../core/groups.ts";
import type { Spare, Standing } from "../../core/report/facts.ts";
import { projects } from "../../store/projects.ts";
import type { Context } from "../context.ts";

/** The model agents that a stranded task could be given: those installed, and those of its plan's other tasks. */
export function sparesFor(context: Context, stranded: readonly Standing[]): Map<string, Spare[]> {
  const consents = new Map(projects.all(context.store, "").map((project) => [project.id, project.consents]));
  const environment = context.environment();
  return new Map(
    stranded.map(({ task, base, of }) => {
      const { settings } = task.spec;
      const known = [...settings.reviewers, ...[...of.tasks.values()].map((each) => each.task.spec.settings.agent)];
      const spares = [
        ...groupBy(
          known.filter(({ kind }) => kind !== "command"),
          ({ name }) => name,
        ).values(),
      ].map(([agent]) => {
        const profile = profileOf(agent, settings, { ...environment, ...settings.env });
        const lacking = lackingConsents(agent, profile, consents.get(base.project) ?? []);
        return { agent, account: profile.account, consents: lacking.map(({ what }) => what) };
      });
      return [task.id, spares];
    }),
  );
}
