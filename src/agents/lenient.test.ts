import { expect, test } from "vitest";
import { readAnswer } from "./acp/messages.ts";
import { parseMessage } from "./claude/messages.ts";
import { parseNotification } from "./codex/messages.ts";

test.for([0.5, -1, 1e308])("%d is no number of tokens for any driver, and the store never sees it", (odd) => {
  const used = { inputTokens: odd, outputTokens: 7 };
  const codex = (last: object) =>
    parseNotification("thread/tokenUsage/updated", { threadId: "t", tokenUsage: { total: last, last } });

  expect(readAnswer({ stopReason: "end_turn", usage: used }).usage).toEqual({ outputTokens: 7 });
  expect(parseMessage({ type: "result", modelUsage: { m: used } }).modelUsage).toEqual({ m: { outputTokens: 7 } });
  expect(codex(used)).toBeUndefined();
  expect(codex({ ...used, inputTokens: 3 }).params.tokenUsage.last).toMatchObject({ input: 3, output: 7 });
});
