import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { REPLY_BYTES } from "../core/bytes.ts";
import { TowlineError } from "../core/errors.ts";
import { fitDocument, type Shortened } from "../core/fit.ts";
import { clip } from "../core/text.ts";
import { commandLineOf, onlyReads } from "../operations/access/call.ts";
import type { Service } from "../operations/context.ts";
import { invoke } from "../operations/invoke.ts";
import type { Reply } from "../operations/reply.ts";
import { notingSurface, replyTo } from "../operations/reply.ts";
import { operationOfTool, readArguments } from "./tools.ts";

/** How much longer a call has that does not end when its wait does, such as one that waits for a lead or a forge. */
const GRACE = 10_000;
const MOST_CUTS = 10;

function resultOf(reply: Reply, command: string): CallToolResult {
  const rest = `Ask for less with a filter, a limit or task_list, or get all of it in a shell: ${clip(command, 500)}`;
  const mark = (cuts: Shortened[]): object => ({ cut: { count: cuts.length, parts: cuts.slice(0, MOST_CUTS), rest } });
  const fitted = fitDocument(reply, REPLY_BYTES, mark) ?? {
    ok: reply.ok,
    ...mark([{ path: "data", shown: 0, total: 1 }]),
  };
  return {
    content: [{ type: "text", text: JSON.stringify(fitted) }],
    structuredContent: { ...fitted },
    isError: !reply.ok,
  };
}

/** Runs one tool. It stops waiting when its time is up or `cancelled` says so, and what it has begun goes on. */
export async function callTool(
  { cwd, variables, patience }: Service,
  tool: string,
  given: Record<string, unknown>,
  cancelled: AbortSignal,
): Promise<CallToolResult> {
  const ended = new AbortController();
  const left = new Promise<void>((resolve) => {
    cancelled.addEventListener("abort", () => resolve(), { signal: ended.signal });
    if (cancelled.aborted) resolve();
    sleep(patience, undefined, { signal: ended.signal }).then(resolve, () => resolve());
  });
  const notes: string[] = [];
  const surface = notingSurface(notes, left);
  let whole = "towline --help";
  const run = async (): Promise<unknown> => {
    const { name, operation } = await operationOfTool(tool);
    const input = readArguments(name, operation, given);
    // A change must not be made again just to read its result.
    whole = onlyReads({ name, operation, input })
      ? commandLineOf({ name, operation, input: { ...input, json: true } })
      : "towline plan show --json";
    return invoke(name, operation, input, { cwd, variables, surface });
  };
  const giveUp = async (): Promise<never> => {
    await left;
    await sleep(GRACE, undefined, { signal: ended.signal });
    throw new TowlineError("timeout", `${tool} has not ended yet, and goes on. Look later.`, "towline report");
  };
  const reply = await replyTo(Promise.race([run(), giveUp()]), notes);
  ended.abort();
  return resultOf(reply, whole);
}
