import * as z from "zod/mini";
import type { Connection } from "../connection.ts";
import { maybe } from "../lenient.ts";

const METHOD_NOT_FOUND = -32601;

const envelope = z.object({
  id: maybe(z.union([z.number(), z.string()])),
  method: maybe(z.string()),
  params: z.optional(z.unknown()),
  result: z.optional(z.unknown()),
  error: maybe(z.object({ message: maybe(z.string()) })),
});

/** The server refused a request, or answered it with something that cannot be used. */
export class RpcError extends Error {
  constructor(
    readonly method: string,
    message: string,
  ) {
    super(message);
  }
}

export interface RpcHandlers {
  notification(method: string, params: unknown): void;
  /** Gives the result, or undefined for a method that it does not know. Either way the server gets an answer. */
  request(method: string, params: unknown): Promise<object | undefined>;
}

export interface Rpc {
  request<Result>(method: string, params: object, result: z.ZodMiniType<Result>): Promise<Result>;
  notify(method: string): void;
}

/** The client's side of JSON-RPC, as Codex's app server speaks it: no version field, and requests both ways. */
export function rpcOver(connection: Connection, handlers: RpcHandlers): Rpc {
  const pending = new Map<number | string, (response: z.infer<typeof envelope>) => void>();
  let lastId = 0;

  connection.listen((value) => {
    const message = envelope.safeParse(value).data;
    if (!message) return;
    const { id, method, params } = message;
    if (id === undefined) {
      if (method !== undefined) handlers.notification(method, params);
    } else if (method === undefined) {
      pending.get(id)?.(message);
      pending.delete(id);
    } else {
      const error = { code: METHOD_NOT_FOUND, message: `Towline does not handle ${method}.` };
      void handlers.request(method, params).then((result) => connection.send(result ? { id, result } : { id, error }));
    }
  });

  return {
    request: (method, params, schema) =>
      new Promise((resolve, reject) => {
        const id = ++lastId;
        pending.set(id, ({ result, error }) => {
          if (error) return reject(new RpcError(method, error.message ?? `Codex refused ${method}.`));
          const parsed = schema.safeParse(result);
          if (parsed.success) resolve(parsed.data);
          else reject(new RpcError(method, `Codex answered ${method} in a form that Towline does not know.`));
        });
        connection.send({ id, method, params });
      }),
    notify: (method) => connection.send({ method }),
  };
}
