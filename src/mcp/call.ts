import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { REPLY_BYTES } from "../core/bytes.ts";
import { type ErrorCode, TowlineError } from "../core/errors.ts";
import { fitDocument, type Shortened } from "../core/fit.ts";
import { clip } from "../core/text.ts";
import { commandLineOf, onlyReads } from "../operations/access/call.ts";
import type { Service, Surface } from "../operations/context.ts";
import { asTowlineError } from "../operations/failure.ts";
import { invoke } from "../operations/invoke.ts";
import { operationOfTool, readArguments } from "./tools.ts";

/** How much longer a call has that does not end when its wait does, such as one that waits for a lead or a forge. */
const GRACE = 10_000;
const MOST_CUTS = 10;

/** What `--json` prints, and the notes that a terminal would have shown. */
interface Reply {
  ok: boolean;
  error?: { code: ErrorCode; message: string; fix: string | null };
  data?: unknown;
  notes?: string[];
}

function failure({ code, message, fix, data }: TowlineError): Reply {
  return { ok: false, error: { code, message, fix }, data };
}

/** A plan that merely outlasts the call has not failed. */
function isStillRunning({ code, data }: TowlineError): boolean {
  return (
    code === "unfinished" && typeof data === "object" && data !== null && "running" in data && data.running === true
  );
}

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
  const surface: Surface = {
    note: (text) => void notes.push(text),
    warn: (text) => void notes.push(`Warning: ${text}`),
    display: async () => ({ left, update() {}, close() {} }),
  };
  let whole = "towline --help";
  const run = async (): Promise<Reply> => {
    const { name, operation } = await operationOfTool(tool);
    const input = readArguments(name, operation, given);
    // A change must not be made again just to read its result.
    whole = onlyReads({ name, operation, input })
      ? commandLineOf({ name, operation, input: { ...input, json: true } })
      : "towline plan show --json";
    return { ok: true, data: await invoke(name, operation, input, { cwd, variables, surface }) };
  };
  const giveUp = async (): Promise<Reply> => {
    await left;
    await sleep(GRACE, undefined, { signal: ended.signal });
    throw new TowlineError("timeout", `${tool} has not ended yet, and goes on. Look later.`, "towline report");
  };
  const reply = await Promise.race([run(), giveUp()]).catch((thrown: unknown): Reply => {
    const error = asTowlineError(thrown);
    if (!isStillRunning(error)) return failure(error);
    notes.push(`${error.message} It goes on without this call.`);
    return { ok: true, data: error.data };
  });
  ended.abort();
  return resultOf({ ...reply, ...(notes.length > 0 && { notes }) }, whole);
}
