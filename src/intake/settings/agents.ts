import { basename } from "node:path";
import {
  ACP_PRESETS,
  type AcpPreset,
  type AgentSpec,
  isNativeKind,
  NATIVE_KINDS,
  type NativeKind,
} from "../../core/definition.ts";
import { quote, type Report } from "../faults.ts";
import { suggestChoice } from "../suggest.ts";
import { defineKeys, type Entry, readKeys, uniqueEntries, type Value } from "../tree.ts";
import { choice, readMapping, readText } from "../values.ts";

/** By name, in lower case. */
export type Agents = ReadonlyMap<string, AgentSpec>;

/** A name with its place. It may be defined in another layer, so it can only be checked once all are merged. */
export interface AgentName {
  name: string;
  at: number;
  report: Report;
}

const PRESETS = Object.keys(ACP_PRESETS) as AcpPreset[];
/** Each of these is an agent with no definition, and a kind for others. */
const BUILT_IN = [...NATIVE_KINDS, ...PRESETS] as const;
export const AGENT_KEYS = defineKeys("an agent", ["kind", "command", "model"], {
  advice: { type: 'Did you mean "kind"?' },
});
const EXAMPLE = "{ kind: command, command: ./script.sh }";
export const AGENT_KINDS = ["command", "acp", ...BUILT_IN] as const;
const readKind = choice(AGENT_KINDS);

export const BUILT_IN_AGENTS: Agents = new Map(BUILT_IN.map((kind) => [kind, builtIn(kind)]));

function builtIn(
  kind: (typeof BUILT_IN)[number],
  name: string = kind,
  model: string | null = null,
  command: string | null = null,
): AgentSpec {
  if (isNativeKind(kind)) return { name, kind, model, command };
  return { name, kind: "acp", model, command: command ?? ACP_PRESETS[kind], preset: kind };
}

/** The preset whose program a command starts, wherever that is installed. */
function presetOf(command: string): AcpPreset | null {
  const program = (line: string): string => basename(line.split(" ")[0] ?? "");
  return PRESETS.find((preset) => program(ACP_PRESETS[preset]) === program(command)) ?? null;
}

export function readAgentName(value: Value, key: string, report: Report): AgentName | undefined {
  if (value.kind === "mapping") {
    report(value.at, `${quote(key)} must be a name.`, 'Define the agent under "agents", and name it here.');
    return undefined;
  }
  const name = readText(value, key, report);
  return name === undefined ? undefined : { name, at: value.at, report };
}

export function readAgents(value: Value, key: string, report: Report): Agents | undefined {
  const mapping = readMapping(value, key, report, `${key}: { name: ${EXAMPLE} }`);
  if (!mapping) return undefined;
  const entries = uniqueEntries(mapping, report, (entry) => entry.key.toLowerCase());
  // A faulty agent keeps its name, so that the tasks which use it are not faults too.
  return new Map([...entries].map(([name, entry]) => [name, readAgent(entry, report) ?? builtIn("claude")]));
}

function readAgent({ key: name, at, value }: Entry, report: Report): AgentSpec | undefined {
  if (readText({ kind: "text", at, text: name }, "agents", report) === undefined) return undefined;
  const mapping = readMapping(value, name, report, `${name}: ${EXAMPLE}`);
  if (!mapping) return undefined;
  const values = readKeys(mapping, AGENT_KEYS, report);
  const [kindValue, commandValue, modelValue] = [values.get("kind"), values.get("command"), values.get("model")];

  const kind = kindValue ? readKind(kindValue, "kind", report) : BUILT_IN.find((own) => own === name.toLowerCase());
  if (!kind) {
    if (!kindValue) report(at, `agent ${quote(name)} has no kind.`, 'Add "kind:" with command, claude, codex or acp.');
    return undefined;
  }
  if (kind === "command" && modelValue)
    report(modelValue.at, `agent ${quote(name)} is a command, and has no model.`, 'Remove "model".');
  const model = (kind !== "command" && modelValue && readText(modelValue, "model", report)) || null;
  if (commandValue?.kind === "list") {
    report(commandValue.at, '"command" must be text, but this is a list.', "Write it as you would in a shell.");
    return undefined;
  }
  const command = commandValue && readText(commandValue, "command", report);
  if (kind !== "command" && kind !== "acp") return builtIn(kind, name, model, command || null);
  if (!commandValue || command === "")
    report(at, `agent ${quote(name)} has no command.`, `Write it as ${EXAMPLE.replace("command", kind)}.`);
  if (!command) return undefined;
  return kind === "acp" ? { name, kind, model, command, preset: presetOf(command) } : { name, kind, command };
}

export function findAgent(named: AgentName | null, agents: Agents, fallback: NativeKind): AgentSpec {
  const agent = agents.get(named?.name.toLowerCase() ?? fallback);
  if (named && !agent) {
    named.report(named.at, `there is no agent named ${quote(named.name)}.`, () =>
      suggestChoice(named.name, [...agents.keys()]),
    );
  }
  return agent ?? builtIn(fallback);
}
