import { findProgram } from "../agents/installed.ts";
import { profileOf } from "../agents/profiles.ts";
import { isFork, tokenAdvice } from "../core/delivery.ts";
import { messageOf, TowlineError } from "../core/errors.ts";
import { isUnguarded, shownUrl } from "../core/machine.ts";
import { listOf, oneLine, plural, shortCommit } from "../core/text.ts";
import { findToken } from "../forges/token.ts";
import { Git } from "../git/git.ts";
import { lfsProblem, signsCommits } from "../git/readiness.ts";
import type { Repository } from "../git/repository.ts";
import { findRepository } from "../git/repository.ts";
import { checkSettings, readHomeCap, readHomeNats } from "../intake/home-settings.ts";
import { readIssueSettings } from "../intake/issue-plan.ts";
import { damagedStore } from "../store/damage.ts";
import { countPlans, movingPlans } from "../store/plans.ts";
import { seesPlan } from "../store/sight.ts";
import { controllerPid } from "../system/doorbell.ts";
import { homeFault } from "../system/home-fault.ts";
import type { Context } from "./context.ts";
import { detectLink } from "./forge.ts";
import { flag, OPERATING, operation } from "./operation.ts";
import { DEFAULT_REACH, installedAgents, NATIVE_AGENTS } from "./submit/agents.ts";
import { pinBase } from "./submit/bases.ts";
import { projectSettings, SETTINGS_FILE, sourcesFor } from "./submit/project.ts";
import type { Uninstall } from "./uninstall.ts";

export interface Diagnosis {
  name: string;
  status: "ok" | "warning" | "failed";
  detail: string;
  fix: string | null;
}

type Probed = Omit<Diagnosis, "name">;

const ok = (detail: string): Probed => ({ status: "ok", detail, fix: null });
const warning = (detail: string, fix: string | null): Probed => ({ status: "warning", detail, fix });

async function diagnose(name: string, probe: () => Probed | Promise<Probed>): Promise<Diagnosis> {
  try {
    return { name, ...(await probe()) };
  } catch (error) {
    return { name, status: "failed", detail: messageOf(error), fix: error instanceof TowlineError ? error.fix : null };
  }
}

function atLeast(program: string, version: string, least: string): Probed {
  if (version.localeCompare(least, "en", { numeric: true }) >= 0) return ok(version);
  throw new Error(`${version} is too old: install ${program} ${least} or newer`);
}

function checkHome(context: Context): Probed {
  const { home, identity } = context;
  const fault = homeFault(home);
  if (fault) throw new TowlineError("unhealthy", fault.message, fault.remedy);
  const { store } = context;
  const [{ quick_check: verdict = "ok" } = {}] = store.all<{ quick_check: string }>("PRAGMA quick_check(1)");
  if (verdict !== "ok") throw damagedStore(home, `damaged (${oneLine(verdict, 200)})`);
  const cap = readHomeCap(home.settings);
  return ok(
    `${home.root}, with ${plural(countPlans(store, identity), "plan")}${cap ? ` and a cap of ${plural(cap, "agent")}` : ""}`,
  );
}

async function checkController({ home, store, identity }: Context): Promise<Probed> {
  const pid = await controllerPid(home);
  if (pid) return ok(`running as process ${pid}`);
  const moving = movingPlans(store).flatMap(({ id }) => (seesPlan(store, identity, id) ? id : []));
  return moving.length === 0
    ? ok("not running; it starts on demand")
    : warning(`not running, and ${listOf(moving)} cannot go on`, "towline controller start");
}

/** Only for a home that has `nats`. The home's own check tells of a fault in that setting. */
async function checkNats({ home }: Context): Promise<Diagnosis[]> {
  const settings = await Promise.resolve(home.settings)
    .then(readHomeNats)
    .catch(() => undefined);
  if (!settings) return [];
  const found = await diagnose("nats", async () => {
    const version = await (await import("../machines/nats/probe.ts")).probeServer(settings);
    const detail = `${shownUrl(settings.url)}, version ${version}, with JetStream`;
    return isUnguarded({ ...settings, insecure: false })
      ? warning(`${detail} and no credentials: whoever reaches it can run commands on your machines`, null)
      : ok(detail);
  });
  // A run can do without the server for as long as this machine takes work.
  return [found.status === "failed" && settings.slots !== 0 ? { ...found, status: "warning" } : found];
}

/** It asks the forge nothing, since most plans never use one. */
async function checkForge(context: Context, repository: Repository): Promise<Probed> {
  const setting = await sourcesFor(context, repository, {})
    .then(readIssueSettings)
    .catch(() => undefined);
  const link = setting && (await detectLink(repository, setting.forge));
  if (!link) return ok("none found; only issues and pull requests need one");
  const where = `${link.repo} at ${link.url}${isFork(link) ? `, with branches pushed to ${link.push.repo}` : ""}`;
  return (await findToken(link, context.variables))
    ? ok(`${where}, with a token, which was not tried`)
    : warning(`${where}, with no token: ${tokenAdvice(link)}`, null);
}

async function checkProject(context: Context): Promise<Diagnosis[]> {
  const repository = await findRepository(context.cwd, context.environment()).catch(messageOf);
  if (!repository) return [{ name: "project", ...warning("this folder is not in a git repository", null) }];
  if (typeof repository === "string") return [{ name: "project", status: "failed", detail: repository, fix: null }];
  return Promise.all([
    diagnose("project", async () => {
      const { name, commit } = await pinBase(repository, null);
      const problem = await lfsProblem(repository.git, commit);
      if (problem) throw new TowlineError("unhealthy", problem, "git lfs install");
      const signing = (await signsCommits(repository.git))
        ? "; commits are signed, which is tried before each plan starts"
        : "";
      return ok(`${repository.checkout}, on ${name} at ${shortCommit(commit)}${signing}`);
    }),
    diagnose("settings", async () => {
      const source = await projectSettings(context, repository);
      if (!source) return warning(`no ${SETTINGS_FILE}, so only a plan's own checks will run`, "towline init");
      checkSettings(source, context.cwd);
      return ok(source.path);
    }),
    diagnose("forge", () => checkForge(context, repository)),
  ]);
}

export const doctor = operation({
  input: {
    uninstall: {
      ...flag("List what Towline has put in each repository, and remove what holds no work of its own"),
      isLocal: true,
    },
    dryRun: { ...flag("With --uninstall, only list"), isLocal: true },
  },
  details: "The checks change nothing and start no agent. It exits with 1 if something would stop a run.",
  example: "towline doctor",
  roles: OPERATING,
  effect: "reads",
  async run({ uninstall, dryRun = false }, context): Promise<{ checks: Diagnosis[] } | Uninstall> {
    if (uninstall) return (await import("./uninstall.ts")).uninstall(context, dryRun);
    const environment = context.environment();
    const anyAgent = installedAgents(environment).length > 0;
    const checks = await Promise.all([
      diagnose("node", () => atLeast("Node", process.versions.node, "20.20")),
      diagnose("git", async () =>
        atLeast("git", /\d[\d.]*\d/.exec(await new Git("/", environment).text(["version"]))?.[0] ?? "0", "2.38"),
      ),
      diagnose("home", () => checkHome(context)),
      diagnose("controller", () => checkController(context)),
      checkNats(context),
      ...NATIVE_AGENTS.map((agent) =>
        diagnose(agent.kind, () => {
          const { billing, installCommand, confined } = profileOf(agent, DEFAULT_REACH, environment);
          const path = findProgram(agent.kind, environment);
          if (path) return ok(`${path}. ${billing}${confined ? "" : " Its commands would run unconfined."}`);
          return anyAgent
            ? ok("not installed")
            : warning("not installed; `command` agents work without it", installCommand);
        }),
      ),
      checkProject(context),
    ]).then((all) => all.flat());
    const failed = checks.filter(({ status }) => status === "failed");
    if (failed.length === 0) return { checks };
    throw new TowlineError(
      "unhealthy",
      `A run would fail, because of: ${listOf(failed.map(({ name }) => name))}.`,
      failed[0]?.fix,
      { checks },
    );
  },
});
