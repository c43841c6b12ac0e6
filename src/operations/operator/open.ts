import { randomUUID } from "node:crypto";
import { findProgram } from "../../agents/installed.ts";
import { profileOf } from "../../agents/profiles.ts";
import { TowlineError } from "../../core/errors.ts";
import { SESSION } from "../../core/identity.ts";
import type { Environment } from "../../core/plan.ts";
import { oneLine, shellWord } from "../../core/text.ts";
import { registerProject } from "../../store/projects.ts";
import { scriptOf } from "../../system/programs.ts";
import { readSkill } from "../../system/skills.ts";
import { flag, type Outcome, operation, text, USER_ONLY } from "../operation.ts";
import { DEFAULT_REACH, installedAgents, NATIVE_AGENTS } from "../submit/agents.ts";
import { requireRepository } from "../submit/project.ts";
import { type Entry, OPERATIONS } from "../table.ts";
import { toolName } from "../tool-name.ts";
import { argumentsFor } from "./attach.ts";
import { asOperator, projectsField } from "./mark.ts";

async function harmlessTools(): Promise<string[]> {
  const entries: [string, Entry][] = Object.entries(OPERATIONS);
  const tools = entries.map(async ([name, { load }]) => {
    const { roles, effect } = await load();
    return roles.includes("operator") && effect !== "destroys" ? [toolName(name)] : [];
  });
  return (await Promise.all(tools)).flat();
}

function chooseAgent(name: string | undefined, environment: Environment): (typeof NATIVE_AGENTS)[number] {
  const wanted = name ?? installedAgents(environment)[0]?.name ?? "claude";
  const agent = NATIVE_AGENTS.find((each) => each.name === wanted);
  if (!agent)
    throw new TowlineError(
      "usage",
      `Towline can open claude or codex, not "${oneLine(wanted, 80)}". Any other agent can be given \`towline mcp\` as a server.`,
      "towline mcp --help",
    );
  if (findProgram(agent.kind, environment)) return agent;
  const { product, installCommand } = profileOf(agent, DEFAULT_REACH, environment);
  throw new TowlineError(
    "no_agent",
    `There is no \`${agent.kind}\` on PATH. Install ${product}, or give another --agent.`,
    installCommand,
  );
}

export const operator = operation({
  input: {
    prompt: text("What to say to it first"),
    agent: text("claude or codex (default: the first installed); with --detach, any agent"),
    project: projectsField,
    detach: flag("Have Towline run it in the project's seat, and wake it for findings and mail"),
    yes: flag("With --detach, agree to run that agent"),
  },
  positionals: ["prompt"],
  details:
    "It gets the MCP server and the operator's skill, and Claude Code also the report's hook. Its settings are left alone. Its tools and its shell commands may do what an operator may, in this project.",
  example: 'towline operator "What is stuck?"',
  roles: USER_ONLY,
  async run({ prompt, agent: name, project, detach, yes }, context): Promise<Outcome & { seat?: string }> {
    const misuse = (message: string): TowlineError => new TowlineError("usage", message, "towline operator --help");
    if (detach && (prompt || project))
      throw misuse("With --detach it has one project and no prompt. Use `towline send` once it holds the seat.");
    if (detach) {
      const { seatOperator } = await import("../seat/resident.ts");
      return seatOperator(context, await requireRepository(context, context.cwd), { agent: name, yes });
    }
    const { handOver } = context.surface;
    if (!handOver) throw misuse("An operator can be opened only from a command line.");
    const { cwd, variables, projects } = await asOperator(context, project);
    const { kind } = chooseAgent(name, variables);
    // Its watcher may start before its first plan does.
    const store = context.createStore();
    store.write(() => projects.map((each) => registerProject(store, each)));
    const env = { ...variables, [SESSION]: randomUUID() };
    const towline = [process.execPath, scriptOf("towline")] as const;
    const flags = argumentsFor(kind, {
      server: [...towline, "mcp"],
      hook: `${towline.map(shellWord).join(" ")} report --hook`,
      skill: readSkill("operator"),
      harmless: await harmlessTools(),
      variables: Object.keys(env),
    });
    await handOver([kind, ...flags, ...(prompt ? ["--", prompt] : [])], { cwd, env, started: () => {} });
    return { message: "The operator has ended. Plans that it started go on.", next: "towline report" };
  },
});
