import { RequestError } from "@agentclientprotocol/sdk";
import { answerInMessage } from "../answer.ts";
import type { Driver, Place, Turn, TurnHost, TurnResult } from "../driver.ts";
import { UNCLASSIFIED } from "../http-failure.ts";
import { transcriptFor } from "../transcript.ts";
import { FailureSigns, wordsOf } from "./failures.ts";
import { CANCELLED, type Link, withAgent } from "./link.ts";
import { Narrator } from "./narrate.ts";
import { openCodeEnvironment, removeProjectSettings } from "./opencode.ts";
import { Permissions } from "./permissions.ts";
import { type AcpAgent, presetNameOf, presetOf, productOf } from "./presets.ts";
import { type Ending, Prompts } from "./prompts.ts";
import { openSession } from "./session.ts";
import { Meter } from "./usage.ts";

function resultOf(ending: Ending, closing: string, signs: FailureSigns, product: string): TurnResult {
  if (ending instanceof RequestError)
    return { outcome: "errored", message: wordsOf(ending), provider: signs.of(ending) };
  const hidden = signs.hidden();
  if (hidden) return { outcome: "errored", message: closing || `${product} failed its turn.`, provider: hidden };
  if (ending.stopReason === "end_turn") return { outcome: "finished", summary: closing };
  if (ending.stopReason === "cancelled") return { outcome: "died", message: `${product} cancelled its own turn.` };
  const message = `${product} stopped early: ${ending.stopReason ?? "no reason given"}.`;
  return { outcome: "errored", message, provider: UNCLASSIFIED };
}

async function talk(link: Link, turn: Turn<AcpAgent>, host: TurnHost): Promise<TurnResult> {
  const session = await openSession(link, turn);
  if ("outcome" in session) return session;
  host.session(session.id);

  const preset = presetOf(turn.agent);
  const transcript = transcriptFor(host, turn.worktree);
  const narrator = new Narrator(transcript, host);
  const permissions = new Permissions(turn, host, transcript);
  const meter = new Meter(host, session.model, preset?.freshUsage ?? false, turn.counters);
  const signs = new FailureSigns();
  let result: TurnResult = { outcome: "interrupted" };
  const prompts = new Prompts({
    link,
    session: session.id,
    host,
    transcript,
    merges: preset?.mergesPrompts ?? false,
    succeeded(ending): boolean {
      if ("usage" in ending && ending.usage) meter.answered(ending.usage);
      result = resultOf(ending, narrator.flush(), signs, productOf(turn.agent));
      if (turn.review && result.outcome === "finished") result.answer = answerInMessage(narrator.lastMessage);
      return result.outcome === "finished";
    },
  });
  link.listen(session.id, {
    update(update): void {
      for (const part of [prompts, narrator, meter, signs]) part.update(update);
    },
    permission: ({ toolCall, options }) => permissions.answer(narrator.asked(toolCall), options),
  });

  link.turnBegan();
  const running = prompts.run(turn.packet);
  host.controls({
    steer: (id, text) => prompts.steer(id, text),
    interrupt(): void {
      prompts.interrupt();
      permissions.cancel();
    },
  });
  try {
    await running;
  } finally {
    narrator.flush();
    permissions.cancel();
  }
  return prompts.interrupted ? { outcome: "interrupted" } : result;
}

async function readBack(
  place: Place<AcpAgent>,
  sessionId: string,
  marks: readonly string[],
  host: TurnHost,
): Promise<string[] | null> {
  let said = "";
  let found: string[] | null = null;
  await withAgent(place.agent, {}, host, async ({ agent, greeting, listen }) => {
    if (greeting.agentCapabilities?.loadSession) {
      listen(sessionId, {
        update(update): void {
          if (update.sessionUpdate === "user_message_chunk") said += update.content.text ?? "";
        },
        permission: async () => CANCELLED,
      });
      await agent.request("session/load", { sessionId, cwd: place.worktree, mcpServers: [] });
      // Some agents replay nothing, or only after their answer. That must not pass for a session without the marks.
      if (said !== "") found = marks.filter((mark) => said.includes(mark));
    }
    return { outcome: "finished", summary: "" };
  });
  return found;
}

export const acpDriver: Driver<AcpAgent> = {
  run(turn, host): Promise<TurnResult> {
    const isOpenCode = presetNameOf(turn.agent) === "opencode";
    if (isOpenCode && turn.review) removeProjectSettings(turn.worktree);
    const env = isOpenCode ? openCodeEnvironment(turn) : {};
    return withAgent(turn.agent, env, host, (link) => talk(link, turn, host));
  },
  readBack,
};
