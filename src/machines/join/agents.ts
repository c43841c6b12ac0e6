import { execFile } from "node:child_process";
import { findProgram } from "../../agents/installed.ts";
import { profileOf } from "../../agents/profiles.ts";
import { ACP_PRESETS, type AcpPreset, type AgentSpec, NATIVE_KINDS, type Reach } from "../../core/definition.ts";
import type { MachineProfile } from "../../core/machine.ts";
import type { Environment } from "../../core/plan.ts";

const REACH: Reach = { permissions: "workspace", network: false };

const KNOWN: readonly AgentSpec[] = [
  ...NATIVE_KINDS.map((kind) => ({ name: kind, kind, model: null, command: null })),
  ...(Object.keys(ACP_PRESETS) as AcpPreset[]).map((preset) => ({
    name: preset,
    kind: "acp" as const,
    model: null,
    command: ACP_PRESETS[preset],
    preset,
  })),
];

function versionOf(program: string, env: Environment): Promise<string | null> {
  return new Promise((resolve) => {
    execFile(program, ["--version"], { env, timeout: 10_000 }, (_error, stdout) =>
      resolve(/\d+\.\d+[\w.+-]*/.exec(stdout)?.[0] ?? null),
    ).stdin?.end();
  });
}

/** The agents on this machine that can be named with no definition. */
export function surveyAgents(environment: Environment): Promise<MachineProfile["agents"]> {
  const found = KNOWN.flatMap((agent) => {
    const { program, account } = profileOf(agent, REACH, environment);
    const path = program && findProgram(program, environment);
    return path ? { name: agent.name, account, path } : [];
  });
  return Promise.all(
    found.map(async ({ path, ...agent }) => ({ ...agent, version: await versionOf(path, environment) })),
  );
}
