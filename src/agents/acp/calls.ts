import type { ToolCallUpdate } from "./messages.ts";

/** A tool call, put together from its updates. Each holds only what has changed. */
export interface Call {
  id: string;
  /** Its first title, which is usually the tool's name. */
  name: string;
  title: string;
  kind: string;
  paths: string[];
  input: Record<string, unknown>;
  output: string;
}

const LABELS = new Map([
  ["execute", "Shell"],
  ["edit", "Edit"],
  ["delete", "Delete"],
  ["move", "Move"],
  ["read", "Read"],
  ["search", "Search"],
  ["fetch", "Fetch"],
]);

export function updatedCall(call: Call | undefined, update: ToolCallUpdate): Call {
  const paths = [...update.locations, ...update.content].flatMap(({ path }) => path || []);
  const texts = update.content.flatMap(({ content }) => content?.text ?? []);
  const name = call?.name ?? update.title ?? "Tool";
  // OpenCode gives the kind `other` to a known call when it asks about a folder, and to its web search.
  const kind = name === "websearch" ? "fetch" : update.kind === "other" ? undefined : update.kind;
  return {
    id: update.toolCallId,
    name,
    title: update.title ?? call?.title ?? name,
    kind: kind ?? call?.kind ?? "other",
    paths: [...new Set([...(call?.paths ?? []), ...paths])],
    input: { ...call?.input, ...update.rawInput },
    output: texts.length > 0 ? texts.join("\n") : (update.rawOutput?.formatted_output ?? call?.output ?? ""),
  };
}

/** What a call works on, once that is known. */
export function subjectOf({ kind, input, paths }: Call): string | undefined {
  const { command, url, query, pattern } = input;
  const given = Array.isArray(command) ? command.join(" ") : (command ?? url ?? query ?? pattern);
  if (typeof given === "string") return given;
  return kind === "execute" || paths.length === 0 ? undefined : paths.join(", ");
}

export function describeCall(call: Call): [tool: string, detail: string] {
  // The Codex bridge gives the kind `execute` to MCP calls too.
  const label = call.name.startsWith("mcp.") ? undefined : LABELS.get(call.kind);
  if (label) return [label, subjectOf(call) ?? call.title];
  return [call.name, Object.keys(call.input).length > 0 ? JSON.stringify(call.input) : call.paths.join(", ")];
}
