import { DEFAULT_BRANCH } from "../../core/branch-name.ts";
import { NO_BUDGET, withRaise } from "../../core/budget.ts";
import type { Layout, Reach, TaskSettings } from "../../core/definition.ts";
import type { PullRequests } from "../../core/delivery.ts";
import type { ForgeAddress } from "../../core/forge.ts";
import type { Thresholds } from "../../core/thresholds.ts";
import type { Budget } from "../../core/usage.ts";
import type { Report } from "../faults.ts";
import type { Value } from "../tree.ts";
import { choice, parsed, type Reader, readBoolean, wholeNumber } from "../values.ts";
import { type AgentName, type Agents, BUILT_IN_AGENTS, readAgentName, readAgents } from "./agents.ts";
import { readBudget, readPercentage } from "./budget.ts";
import { readChecks, readScript, readSmoke } from "./commands.ts";
import { readRetention, readSize } from "./disk.ts";
import { readDuration } from "./duration.ts";
import { readForge } from "./forge.ts";
import { readLabels } from "./nats.ts";
import { readReplicas } from "./replicas.ts";
import {
  type CheckResources,
  mergeResources,
  type Resources,
  readCheckResources,
  readResourceNames,
  readResources,
} from "./resources.ts";
import { readBranch, readCommitMessage, readEnv, readPullTitle } from "./templates.ts";
import { readThresholds } from "./thresholds.ts";

interface Setting<T> {
  read: Reader<T>;
  initial: T;
  /** Without this, a higher layer replaces a lower one. */
  merge?(lower: T, higher: T): T;
  /** It has one value for the whole plan, and a task cannot set it. */
  planWide?: true;
}

const setting = <T>(entry: Setting<T>): Setting<T> => entry;

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

const readBase = parsed(
  "a branch, tag or commit",
  // Git would take a leading "-" for an option.
  (text) => (/^[^-\s\p{Cc}][^\s\p{Cc}]*$/u.test(text) ? text : undefined),
  () => "Name one such as main, or leave it out for the default branch.",
);

/** Every setting. An entry here is read, checked, merged and suggested in plans, tasks and `towline.yaml` alike. */
const TABLE = {
  base: setting<string | null>({ read: readBase, initial: null }),
  maxParallel: setting({ read: wholeNumber(1, 3), initial: 3, planWide: true }),
  maxChecks: setting<number | null>({ read: wholeNumber(1, 2), initial: null, planWide: true }),
  layout: setting<Layout>({ read: choice(["join", "chain", "wait"]), initial: "join" }),
  agent: setting<AgentName | null>({ read: readAgentName, initial: null }),
  agents: setting<Agents>({ read: readAgents, initial: BUILT_IN_AGENTS, merge: (a, b) => new Map([...a, ...b]) }),
  replicas: setting<AgentName[]>({ read: readReplicas, initial: [] }),
  synthesis: setting({ read: readBoolean, initial: false }),
  setup: setting({ read: readScript, initial: null }),
  setupAhead: setting<boolean | undefined>({ read: readBoolean, initial: undefined }),
  teardown: setting({ read: readScript, initial: null }),
  checks: setting({ read: readChecks, initial: [] }),
  finalChecks: setting({ read: readChecks, initial: [], planWide: true }),
  review: setting<boolean | null>({ read: readBoolean, initial: null }),
  reviewer: setting<AgentName | null>({ read: readAgentName, initial: null }),
  restack: setting<TaskSettings["restack"]>({ read: choice(["merge", "rebase", "manual"]), initial: "merge" }),
  smoke: setting({ read: readSmoke, initial: null }),
  resource: setting({ read: readResourceNames, initial: [] }),
  resources: setting<Resources>({ read: readResources, initial: new Map(), merge: mergeResources }),
  // It is no key: `readLayer` takes it from the checks.
  checkResources: setting<CheckResources>({
    read: () => undefined,
    initial: new Map(),
    merge: (a, b) => new Map([...a, ...b]),
  }),
  env: setting({ read: readEnv, initial: {}, merge: (a, b) => ({ ...a, ...b }) }),
  repairs: setting({ read: wholeNumber(0, 2), initial: 2 }),
  timeout: setting({ read: readDuration, initial: 120 * MINUTE }),
  checkTimeout: setting({ read: readDuration, initial: 30 * MINUTE }),
  commitMessage: setting({ read: readCommitMessage, initial: "{{title}}" }),
  forge: setting<Partial<ForgeAddress>>({
    read: readForge,
    initial: {},
    merge: (a, b) => ({ ...a, ...b }),
    planWide: true,
  }),
  pullRequests: setting<PullRequests>({ read: choice(["each", "single"]), initial: "each", planWide: true }),
  branch: setting({ read: readBranch, initial: DEFAULT_BRANCH }),
  prTitle: setting({ read: readPullTitle, initial: "{{title}}" }),
  reviews: setting<TaskSettings["reviews"]>({ read: choice(["ask", "auto", "off"]), initial: "ask" }),
  ciTimeout: setting({ read: readDuration, initial: 15 * MINUTE }),
  on: setting<string[] | undefined>({ read: readLabels, initial: undefined }),
  sendIncluded: setting<boolean | undefined>({ read: readBoolean, initial: undefined }),
  permissions: setting<Reach["permissions"]>({ read: choice(["workspace", "ask", "full"]), initial: "workspace" }),
  network: setting({ read: readBoolean, initial: false }),
  budget: setting<Budget>({ read: readBudget, initial: NO_BUDGET, merge: withRaise }),
  taskBudget: setting<Budget>({ read: readBudget, initial: NO_BUDGET, merge: withRaise }),
  resume: setting<"auto" | "manual">({ read: choice(["auto", "manual"]), initial: "auto" }),
  usageCeiling: setting({ read: readPercentage, initial: 80 }),
  extraUsage: setting({ read: readBoolean, initial: false }),
  notify: setting({ read: readScript, initial: null, planWide: true }),
  lead: setting({ read: readBoolean, initial: false, planWide: true }),
  leadAgent: setting<AgentName | null>({ read: readAgentName, initial: null, planWide: true }),
  leadWakes: setting({ read: wholeNumber(1, 20), initial: 20, planWide: true }),
  leadBudget: setting<Budget>({
    read: readBudget,
    initial: { cost: 10, tokens: null, time: 120 * MINUTE },
    merge: withRaise,
    planWide: true,
  }),
  thresholds: setting<Partial<Thresholds>>({
    read: readThresholds,
    initial: {},
    merge: (a, b) => ({ ...a, ...b }),
    planWide: true,
  }),
  keepAwake: setting({ read: readBoolean, initial: true, planWide: true }),
  keepLogs: setting({ read: readRetention, initial: 30 * DAY, planWide: true }),
  keepSpareWorktrees: setting({ read: readRetention, initial: DAY, planWide: true }),
  minFreeDisk: setting({ read: readSize, initial: 500e6, planWide: true }),
};

export type SettingName = keyof typeof TABLE;
export type Settings = { [Name in SettingName]: (typeof TABLE)[Name]["initial"] };
/** What one place sets: the home, a project, the plan, a task or the flags. */
export type Layer = Partial<Settings>;

const SETTINGS: { [Name in SettingName]: Setting<Settings[Name]> } = TABLE;

const ALL_NAMES = Object.keys(TABLE) as SettingName[];
export const SETTING_NAMES: SettingName[] = ALL_NAMES.filter((name) => name !== "checkResources");
export const PLAN_WIDE_NAMES = SETTING_NAMES.filter((name) => SETTINGS[name].planWide);
export const DEFAULTS = Object.fromEntries(ALL_NAMES.map((name) => [name, SETTINGS[name].initial])) as Settings;

/** Reads the settings among `values`, and leaves the other keys alone. */
export function readLayer(values: ReadonlyMap<string, Value>, report: Report): Layer {
  const layer: Layer = {};
  const read = <Name extends SettingName>(name: Name): void => {
    const value = values.get(name);
    const result = value && SETTINGS[name].read(value, name, report);
    if (result !== undefined) layer[name] = result;
  };
  SETTING_NAMES.forEach(read);
  const checkResources = readCheckResources(values, report);
  if (checkResources) layer.checkResources = checkResources;
  return layer;
}

/** Each layer beats those before it. */
export function applyLayers(lowest: Settings, ...layers: Layer[]): Settings {
  const settings = { ...lowest };
  const apply = <Name extends SettingName>(name: Name, value: Settings[Name] | undefined): void => {
    if (value !== undefined) settings[name] = SETTINGS[name].merge?.(settings[name], value) ?? value;
  };
  for (const layer of layers) for (const name of Object.keys(layer) as SettingName[]) apply(name, layer[name]);
  return settings;
}
