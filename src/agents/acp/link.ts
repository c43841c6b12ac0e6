import {
  type AnyMessage,
  type ClientContext,
  client,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionResponse,
} from "@agentclientprotocol/sdk";
import type { Environment } from "../../core/plan.ts";
import { type Connection, connect } from "../connection.ts";
import type { TurnHost, TurnResult } from "../driver.ts";
import { failureOf, wordsOf } from "./failures.ts";
import {
  type Greeting,
  type PermissionRequest,
  permissionRequest,
  readGreeting,
  readNotification,
  type Update,
} from "./messages.ts";
import { type AcpAgent, productOf } from "./presets.ts";

export const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

export interface Listener {
  update(update: Update): void;
  permission(request: PermissionRequest): Promise<RequestPermissionResponse>;
}

/** An ACP agent that has answered `initialize`. */
export interface Link {
  agent: ClientContext;
  greeting: Greeting;
  /** Until this is called, updates are dropped and requests are cancelled. */
  listen(session: string, listener: Listener): void;
  turnBegan(): void;
}

type Talk = (link: Link) => Promise<TurnResult>;

/** The SDK checks each message's shape. A wrapper's JSON logs are kept from it, as it would answer them with errors. */
function isRpc(message: unknown): message is AnyMessage {
  return typeof message === "object" && message !== null && "jsonrpc" in message;
}

function converse(connection: Connection, gone: AbortSignal, product: string, talk: Talk): Promise<TurnResult> {
  let listening: { session: string; listener: Listener } | undefined;
  let open = true;
  const readable = new ReadableStream<AnyMessage>({
    start(queue): void {
      connection.listen((message) => open && isRpc(message) && queue.enqueue(message));
      gone.addEventListener("abort", () => open && queue.close());
    },
    cancel(): void {
      open = false;
    },
  });
  const writable = new WritableStream<AnyMessage>({ write: (message) => void connection.send(message) });

  return client({ name: "towline" })
    .onNotification("session/update", readNotification, ({ params: { sessionId, update } }) => {
      if (update && sessionId === listening?.session) listening?.listener.update(update);
    })
    .onRequest(
      "session/request_permission",
      (params) => permissionRequest.parse(params),
      ({ params }) => listening?.listener.permission(params) ?? CANCELLED,
    )
    .connectWith({ readable, writable }, async (agent): Promise<TurnResult> => {
      try {
        // With no capabilities, the agent reads files and runs commands by itself.
        const hello = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
        const greeting = readGreeting(await agent.request("initialize", hello));
        if (greeting.protocolVersion !== PROTOCOL_VERSION) {
          return { outcome: "errored", message: `${product} does not speak version ${PROTOCOL_VERSION} of ACP.` };
        }
        const listen: Link["listen"] = (session, listener) => {
          listening = { session, listener };
        };
        return await talk({ agent, greeting, listen, turnBegan: () => connection.turnBegan() });
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
        return { outcome: "errored", message: wordsOf(error), provider: failureOf(error) };
      }
    });
}

/** Starts an ACP agent through the shell and lets `talk` use it, until there is a result or the agent is gone. */
export async function withAgent(agent: AcpAgent, env: Environment, host: TurnHost, talk: Talk): Promise<TurnResult> {
  const product = productOf(agent);
  const gone = new AbortController();
  let talking: Promise<TurnResult> | undefined;
  const result = await connect(
    { product, program: "/bin/sh", args: ["-c", agent.command], env },
    host,
    (connection) => {
      talking = converse(connection, gone.signal, product, talk);
      return talking;
    },
  );
  // The SDK takes one message in each turn of the event loop, so the last words of an agent may still be waiting.
  gone.abort();
  const last = await talking?.catch(() => undefined);
  return result.outcome === "died" && last?.outcome === "finished" ? last : result;
}
