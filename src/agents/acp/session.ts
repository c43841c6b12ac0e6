import { RequestError } from "@agentclientprotocol/sdk";
import type { Reach } from "../../core/definition.ts";
import type { Turn, TurnResult } from "../driver.ts";
import { failureOf, wordsOf } from "./failures.ts";
import type { Link } from "./link.ts";
import { readSession, type Session } from "./messages.ts";
import { type AcpAgent, presetOf, productOf } from "./presets.ts";

const INVALID_PARAMS = -32602;
/** Gives the mode that asks the most. A `plan` mode would end in a plan, and OpenCode's lets commands write. */
const REVIEWER_REACH: Reach = { permissions: "ask", network: false };

export interface OpenSession {
  id: string;
  /** Null when the agent does not say. */
  model: string | null;
}

function optionOf(session: Session, category: string): Session["configOptions"][number] | undefined {
  return session.configOptions.find((option) => (option.category ?? option.id) === category);
}

async function attach({ agent, greeting }: Link, turn: Turn<AcpAgent>): Promise<Session | TurnResult> {
  const place = { cwd: turn.worktree, mcpServers: turn.tools ? [{ ...turn.tools, env: [] }] : [] };
  if (turn.resume === null) return readSession(await agent.request("session/new", place));

  const { sessionCapabilities, loadSession } = greeting.agentCapabilities ?? {};
  // `session/load` replays the history before it answers. Nothing listens yet, so none is recorded twice.
  const method = sessionCapabilities?.resume ? "session/resume" : loadSession && "session/load";
  if (!method) return { outcome: "unresumable", message: `${productOf(turn.agent)} cannot resume a session.` };
  try {
    return {
      ...readSession(await agent.request(method, { ...place, sessionId: turn.resume })),
      sessionId: turn.resume,
    };
  } catch (error) {
    if (!(error instanceof RequestError) || failureOf(error).class !== "unclassified") throw error;
    const message = wordsOf(error);
    // Another process holds the session and may be writing in the worktree. A new session would be a second writer.
    return { outcome: message.includes("active writer") ? "errored" : "unresumable", message };
  }
}

async function chooseMode({ agent }: Link, sessionId: string, session: Session, mode: string): Promise<void> {
  const option = optionOf(session, "mode");
  if (session.modes?.availableModes.some(({ id }) => id === mode)) {
    await agent.request("session/set_mode", { sessionId, modeId: mode });
  } else if (option?.options.some(({ value }) => value === mode)) {
    await agent.request("session/set_config_option", { sessionId, configId: option.id, value: mode });
  }
}

/** Gives a result when the model cannot be had, since the turn must not run on another. */
async function chooseModel(
  { agent }: Link,
  sessionId: string,
  session: Session,
  model: string,
): Promise<TurnResult | undefined> {
  const option = optionOf(session, "model");
  if (!option && !session.models) {
    const message =
      "This agent offers no choice of model over ACP. Remove `model`, and name it in the agent's `command`.";
    return { outcome: "errored", message };
  }
  try {
    await (option
      ? agent.request("session/set_config_option", { sessionId, configId: option.id, value: model })
      : agent.request("session/set_model", { sessionId, modelId: model }));
    return undefined;
  } catch (error) {
    if (!(error instanceof RequestError) || error.code !== INVALID_PARAMS) throw error;
    return { outcome: "errored", message: wordsOf(error), provider: { class: "model" } };
  }
}

/** Starts or continues the turn's session, with its model and mode. A result means that no prompt may be sent. */
export async function openSession(link: Link, turn: Turn<AcpAgent>): Promise<OpenSession | TurnResult> {
  const session = await attach(link, turn);
  if ("outcome" in session) return session;
  const id = session.sessionId;
  if (id === undefined) return { outcome: "errored", message: `${productOf(turn.agent)} gave its session no id.` };

  const { model } = turn.agent;
  const refusal = model === null ? undefined : await chooseModel(link, id, session, model);
  if (refusal) return refusal;
  // After the model, since a change of model can change the mode.
  const mode = presetOf(turn.agent)?.mode?.(turn.review ? REVIEWER_REACH : turn);
  if (mode) await chooseMode(link, id, session, mode);
  return { id, model: model ?? optionOf(session, "model")?.currentValue ?? session.models?.currentModelId ?? null };
}
