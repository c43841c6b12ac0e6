import type { PlanDefinition, TaskDefinition } from "../core/definition.ts";
import { type Inference, mergeNeeds } from "../core/inference.ts";
import type { SeatSettings } from "../core/seat.ts";
import type { IssueWork } from "../core/work.ts";
import { Faults } from "./faults.ts";
import type { PlanRequest } from "./read-plan.ts";
import { readHomeFile, readProjectLayer, refusingFaults } from "./settings/file.ts";
import { readFlags } from "./settings/flags.ts";
import { leadSettings, planSettings, settle } from "./settings/settle.ts";
import type { Settings } from "./settings/table.ts";
import { applyLayers, DEFAULTS } from "./settings/table.ts";
import { digest, identityOf } from "./tracker/identity.ts";

export type IssueSources = Omit<PlanRequest, "file" | "openProject">;

function settingsFor({ homeSettingsFile, project }: IssueSources, faults: Faults): Settings {
  return applyLayers(
    DEFAULTS,
    readHomeFile(homeSettingsFile, faults).layer,
    readProjectLayer(project.settings, faults),
  );
}

function settingsWithFlags(sources: IssueSources, faults: Faults): Settings {
  return applyLayers(settingsFor(sources, faults), readFlags(sources.flags).layer);
}

/** The settings that are needed before the issues have been read, or a plan drafted. */
export function readIssueSettings(
  sources: IssueSources,
): Pick<Settings, "forge" | "base" | "pullRequests" | "setup" | "checks"> {
  return refusingFaults(sources.cwd, (faults) => settingsWithFlags(sources, faults));
}

/** What the home and the project say, with no plan. */
export function readProjectSettings(sources: IssueSources): Settings {
  return refusingFaults(sources.cwd, (faults) => settingsFor(sources, faults));
}

/** For a seat that has no plan's file to take its settings from. */
export function readSeatSettings(sources: IssueSources): SeatSettings {
  return refusingFaults(sources.cwd, (faults) => {
    const settings = settingsWithFlags(sources, faults);
    return { ...planSettings(settings), lead: leadSettings(settings, sources.installed) };
  });
}

/** It depends on the members alone, so every way of naming them gives the same. */
function planIdOfWork(work: IssueWork): string {
  const { members, repo } = work;
  const numbers = members.map(({ number }) => number);
  const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
  const isOwn = members.every((member) => member.repo === repo);
  if (isOwn && numbers.length <= 3) return `${numbers.length === 1 ? "issue" : "issues"}-${numbers.join("-")}`;
  if (isOwn && last - first + 1 === numbers.length) return `issues-${first}-to-${last}`;
  return `issues-${first}-${digest(identityOf(work)).slice(0, 6)}`;
}

/** The plan that issues make, with the project's settings. Of their commands, only those `approved` become checks. */
export function defineIssuePlan(
  work: IssueWork,
  approved: readonly string[],
  sources: IssueSources,
  inference: Inference | null = null,
): PlanDefinition {
  const flags = readFlags(sources.flags);
  const faults = new Faults(sources.cwd);
  const settings = applyLayers(settingsFor(sources, faults), { layout: inference?.layout ?? undefined });
  const additions = new Map(inference?.tasks.map((task) => [task.id, task]));
  const { needs } = mergeNeeds(work.tasks, inference?.tasks ?? []);
  const tasks = work.tasks.map(({ id, issue, url, title, goal, acceptance, offeredChecks, gates }): TaskDefinition => {
    const added = additions.get(id);
    const checks = [...offeredChecks.filter((command) => approved.includes(command)), ...(added?.checks ?? [])];
    const entry = {
      title: title || `Issue ${issue.number}`,
      goal,
      acceptance: [...acceptance, ...(added?.acceptance.filter((each) => !acceptance.includes(each)) ?? [])],
      scope: added?.scope ?? [],
      layer: { checks, ...(added?.smoke && { smoke: added.smoke }) },
    };
    const place = { checkout: sources.project.root, priority: 0, tags: [], ticked: false, pr: null };
    return {
      id,
      needs: needs.get(id) ?? [],
      gates,
      issue: { ...issue, url },
      ...place,
      ...settle(entry, settings, flags.layer, sources.installed),
    };
  });
  const whole = applyLayers(settings, flags.layer);
  const lead = leadSettings(whole, sources.installed);
  if (faults.count > 0) throw faults.toError("bad_settings");
  const { tracker } = work;
  const [only, ...others] = work.tasks;
  const id = flags.id ?? planIdOfWork(work);
  return {
    id,
    idIsDefault: flags.id === undefined,
    title: tracker?.title || (others.length === 0 && only?.title) || id,
    brief: tracker ? `This task is one issue of the tracker "${tracker.title}", ${tracker.url}.` : "",
    ...planSettings(whole),
    lead,
    tasks,
  };
}
