import { printable } from "../../../src/core/text.ts";
import type { Action, ActionReply } from "../../../src/http/actions.ts";
import type { FIX_FIELDS, FixResult } from "../../../src/http/fix.ts";
import type { Input } from "../../../src/operations/operation.ts";
import type { OPERATIONS, OperationName, ResultOf } from "../../../src/operations/table.ts";

export type InputOf<Name extends OperationName> = Partial<
  Input<Awaited<ReturnType<(typeof OPERATIONS)[Name]["load"]>>["input"]>
>;

/** The server's error, or with the status 0 the lack of an answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code: string,
    readonly fix: string | null,
  ) {
    super(message);
  }
}

/** A command line always means the same, so what the server has said of one is kept. */
const actions = new Map<string, Action>();

/** Undefined for a command that needs a terminal. */
export function actionFor(command: string): Action | undefined {
  return actions.get(command);
}

/** Escapes and direction marks could disguise text. A diff keeps them, and its view shows them. */
function revive(key: string, value: unknown): unknown {
  return typeof value === "string" && key !== "diff" ? printable(value) : value;
}

async function request<Data>(path: string, init: RequestInit): Promise<Data> {
  let response: Response;
  let reply: ActionReply<Data>;
  try {
    response = await fetch(`/api/${path}`, init);
    reply = JSON.parse(await response.text(), revive);
  } catch {
    const outcome = init.method === "POST" ? " It is not known whether that was done." : "";
    throw new ApiError(`The dashboard's server does not answer.${outcome}`, 0, "unreachable", "towline web");
  }
  for (const [command, action] of Object.entries(reply.actions ?? {})) actions.set(command, action);
  if (reply.error) throw new ApiError(reply.error.message, response.status, reply.error.code, reply.error.fix);
  return reply.data as Data;
}

export function read<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  signal?: AbortSignal,
): Promise<ResultOf<Name>> {
  const given = Object.entries(input).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [[key, String(value)]],
  );
  // Every change makes the page read again, which must not use up the forge's rate limit.
  const headers = { "Cache-Control": "max-stale=60" };
  return request(`${name.replaceAll(" ", "/")}?${new URLSearchParams(given)}`, { headers, signal });
}

function post<Data>(path: string, body: object): Promise<Data> {
  return request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export function change<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<ResultOf<Name>> {
  return post(name.replaceAll(" ", "/"), input);
}

export function fix(input: Partial<Input<typeof FIX_FIELDS>>): Promise<FixResult> {
  return post("fix", input);
}
