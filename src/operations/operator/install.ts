import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { NativeKind } from "../../core/definition.ts";
import { NATIVE_KINDS } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import { listOf, shellWord } from "../../core/text.ts";
import { readIfPresent } from "../../system/files.ts";
import { skillFile } from "../../system/skills.ts";
import type { Context } from "../context.ts";
import type { Outcome } from "../operation.ts";
import { codexServerKeys, HOOK_EVENTS, hookEntry, SERVER } from "./attach.ts";

/** One of the project's files, and what it is to gain. */
interface Addition {
  file: string;
  shown: string;
  /** Gives the text with the addition, or undefined if it has that already. Throws if it cannot be read. */
  addTo(text: string | undefined): string | undefined;
}

type Fields = Record<string, unknown>;

const HOOK = "towline report --hook";
const ENTRY = { command: "towline", args: ["mcp"] };

/** What Towline, the forges and the agents of a plan usually need. */
const FOR_CODEX = [
  "TOWLINE_HOME",
  "OPENAI_API_KEY",
  "ANTHROPIC_API_KEY",
  "GH_TOKEN",
  "GITHUB_TOKEN",
  "GITEA_TOKEN",
  "SSH_AUTH_SOCK",
];

function asFields(value: unknown = {}): Fields {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw new Error("it has another shape");
  return { ...value };
}

function inJson(file: string, add: (fields: Fields) => Fields): Addition {
  return {
    file,
    shown: JSON.stringify(add({})),
    addTo(text) {
      const before = asFields(text?.trim() ? JSON.parse(text) : undefined);
      const after = add(before);
      return isDeepStrictEqual(before, after) ? undefined : `${JSON.stringify(after, null, 2)}\n`;
    },
  };
}

function withServer(fields: Fields): Fields {
  const servers = asFields(fields.mcpServers);
  return { ...fields, mcpServers: { ...servers, [SERVER]: servers[SERVER] ?? ENTRY } };
}

function withHooks(fields: Fields): Fields {
  const hooks = asFields(fields.hooks);
  for (const event of HOOK_EVENTS) {
    const entries = [hooks[event] ?? []].flat();
    if (!JSON.stringify(entries).includes(HOOK)) hooks[event] = [...entries, hookEntry(HOOK)];
  }
  return { ...fields, hooks };
}

/** One that is there may have been edited, and stays. */
function skillIn(folder: string): Addition {
  const source = skillFile("operator");
  return {
    file: `${folder}/skills/towline-operator/SKILL.md`,
    shown: `A copy of ${source}`,
    addTo: (text) => (text === undefined ? readFileSync(source, "utf8") : undefined),
  };
}

function codexConfig(): Addition {
  const shown = [
    `[mcp_servers.${SERVER}]`,
    ...codexServerKeys({ server: ["towline", "mcp"], variables: FOR_CODEX }),
  ].join("\n");
  const addTo = (text = ""): string | undefined =>
    text.includes(`mcp_servers.${SERVER}`) ? undefined : `${text.trimEnd()}\n\n${shown}\n`.trimStart();
  return { file: ".codex/config.toml", shown, addTo };
}

/** The hook goes in the settings that are not committed, so that no worker has it. */
function additionsFor(agent: NativeKind): Addition[] {
  return agent === "claude"
    ? [inJson(".mcp.json", withServer), skillIn(".claude"), inJson(".claude/settings.local.json", withHooks)]
    : [codexConfig(), skillIn(".agents")];
}

/** The project's files that have what `init --agent` adds. */
export function filesWithAdditions(checkout: string): string[] {
  const files = NATIVE_KINDS.flatMap(additionsFor).map(({ file }) => file);
  return files.filter((file) => readIfPresent(join(checkout, file))?.includes("towline"));
}

function changedText({ file, addTo }: Addition, checkout: string, again: string): string | undefined {
  const path = join(checkout, file);
  const text = readIfPresent(path);
  try {
    return addTo(text);
  } catch {
    const message = `${path} is not the JSON that its agent expects, and nothing was written. Mend it or move it away, then run \`${again}\`.`;
    throw new TowlineError("bad_settings", message, `mv ${shellWord(path)} ${shellWord(`${path}.old`)}`);
  }
}

/** Says how an agent gets the server, the skill and the hook for good, and adds them to the project on consent. */
export async function installFor(
  { surface }: Context,
  checkout: string,
  agent: NativeKind,
  { yes, dryRun }: { yes?: boolean; dryRun?: boolean },
): Promise<Outcome & { files: string[]; written: boolean }> {
  const again = `towline init --agent ${agent}`;
  const due = additionsFor(agent).flatMap((addition) => {
    const text = changedText(addition, checkout, again);
    return text === undefined ? [] : { ...addition, text };
  });
  const files = due.map(({ file }) => file);
  if (due.length === 0)
    return { files, written: false, message: `This project has all that ${agent} needs.`, next: agent };
  const details = [
    `To make ${agent} this project's operator for good, add this:`,
    ...due.map(({ file, shown }) => `${file}\n${shown.replace(/^/gm, "  ")}`),
    `For all your projects instead: ${agent} mcp add ${agent === "claude" ? "--scope user " : ""}${SERVER} -- towline mcp`,
  ].join("\n\n");
  if (dryRun || !(yes || surface.confirm))
    return { files, written: false, message: `${details}\n\nNo file was written.`, next: `${again} --yes` };
  if (yes) surface.note(`${details}\n`);
  else if (!(await surface.confirm?.("Add that to these files?", details)))
    return { files, written: false, message: "No file was written.", next: "towline operator" };
  for (const { file, text } of due) {
    mkdirSync(dirname(join(checkout, file)), { recursive: true });
    writeFileSync(join(checkout, file), text);
  }
  return { files, written: true, message: `Wrote ${listOf(files)}.`, next: agent };
}
