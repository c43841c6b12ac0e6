import type { AgentSpec, NativeKind } from "../../core/definition.ts";
import { type Connection, connect } from "../connection.ts";
import type { Driver, Turn, TurnHost, TurnResult } from "../driver.ts";
import { transcriptFor } from "../transcript.ts";
import { anyResponse, type EndedTurn, errorText, parseNotification, threadResponse, turnResponse } from "./messages.ts";
import { narrate } from "./narrate.ts";
import { type Rpc, RpcError, rpcOver } from "./rpc.ts";

type Agent = AgentSpec & { kind: NativeKind };

/** The version is that of this driver's use of the protocol. Codex only puts it in its user agent. */
const CLIENT = { name: "towline", title: "Towline", version: "1" };

/** Codex waits for an answer to each of its requests, and nobody is there to give one. */
const REFUSALS = new Map<string, object>([
  ["item/commandExecution/requestApproval", { decision: "decline" }],
  ["item/fileChange/requestApproval", { decision: "decline" }],
  ["item/permissions/requestApproval", { permissions: {}, scope: "turn" }],
  ["item/tool/requestUserInput", { answers: {} }],
  ["mcpServer/elicitation/request", { action: "decline", content: null, _meta: null }],
]);

async function openThread(rpc: Rpc, { agent, resume }: Turn<Agent>): Promise<string> {
  // A resumed thread needs these again, or it comes back read-only. There is no `cwd`, because with one Codex
  // writes a trust entry into the user's config.toml; it takes the folder that it was started in.
  const settings = {
    approvalPolicy: "never",
    sandbox: "workspace-write",
    config: { "features.unbounded_connection_retries": false },
    ...(agent.model === null ? {} : { model: agent.model }),
  };
  const { thread } = await (resume === null
    ? rpc.request("thread/start", settings, threadResponse)
    : rpc.request("thread/resume", { ...settings, threadId: resume, excludeTurns: true }, threadResponse));
  return thread.id;
}

function resultOf({ status, error }: EndedTurn, summary: string): TurnResult {
  if (status === "completed") return { outcome: "finished", summary };
  if (status === "interrupted") return { outcome: "died", message: "Codex was interrupted." };
  return { outcome: "errored", message: error ? errorText(error) : `Codex ended its turn: ${status}` };
}

function refusalOf({ method, message }: RpcError): TurnResult {
  // Another process holds the thread and may be writing in the worktree. A new session would be a second writer.
  const replaceable = method === "thread/resume" && !message.includes("active writer");
  return { outcome: replaceable ? "unresumable" : "errored", message };
}

async function talk(connection: Connection, turn: Turn<Agent>, host: TurnHost): Promise<TurnResult> {
  const transcript = transcriptFor(host, turn.worktree);
  const endedTurns = new Map<string, EndedTurn>();
  let onTurnEnded = (): void => {};
  let threadId: string | undefined;
  let summary = "";

  const rpc = rpcOver(connection, {
    request(method): object | undefined {
      transcript.notice(`Denied a request: ${method}`);
      return REFUSALS.get(method);
    },
    notification(name, value): void {
      const notification = parseNotification(name, value);
      if (!notification) return;
      narrate(notification, transcript);
      const { method, params } = notification;
      // Subagents report on threads of their own.
      if (!("threadId" in params) || params.threadId !== threadId) return;
      if (method === "turn/completed") {
        endedTurns.set(params.turn.id, params.turn);
        onTurnEnded();
      } else if (method === "item/completed") {
        if (params.item.type === "agentMessage") summary = params.item.text;
        // A thread is saved with its first message, and cannot be resumed before.
        if (params.item.type === "userMessage") host.session(threadId);
      }
    },
  });

  // A quick turn's end can be read before the answer that gives its id is.
  const endOf = (turnId: string): Promise<EndedTurn> =>
    new Promise((resolve) => {
      onTurnEnded = (): void => {
        const ended = endedTurns.get(turnId);
        if (ended) resolve(ended);
      };
      onTurnEnded();
    });

  try {
    await rpc.request("initialize", { clientInfo: CLIENT }, anyResponse);
    rpc.notify("initialized");
    threadId = await openThread(rpc, turn);
    connection.turnBegan();
    const input = [{ type: "text", text: turn.packet }];
    const started = await rpc.request("turn/start", { threadId, input }, turnResponse);
    return resultOf(await endOf(started.turn.id), summary);
  } catch (error) {
    if (error instanceof RpcError) return refusalOf(error);
    throw error;
  }
}

export const codexDriver: Driver<Agent> = {
  readBack: async (): Promise<null> => null,
  run: (turn, host): Promise<TurnResult> =>
    connect({ product: "Codex", program: turn.agent.command ?? "codex", args: ["app-server"] }, host, (connection) =>
      talk(connection, turn, host),
    ),
};
