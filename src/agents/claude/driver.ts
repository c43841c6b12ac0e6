import { connect } from "../connection.ts";
import type { Driver, TurnResult } from "../driver.ts";
import type { NativeAgent } from "../native.ts";
import { invocationOf } from "./invocation.ts";
import { clearPlaceholders, hidePlaceholders } from "./placeholders.ts";
import { readBack } from "./read-back.ts";
import { sandboxObstacle } from "./sandbox.ts";
import { ClaudeTurn } from "./turn.ts";

export const claudeDriver: Driver<NativeAgent> = {
  async run(turn, host): Promise<TurnResult> {
    const confined = !turn.review && turn.permissions !== "full" && sandboxObstacle(turn.environment) === null;
    // The last turn's host may have been killed before it could.
    clearPlaceholders(turn.worktree);
    if (confined) hidePlaceholders(turn.worktree);
    let talk: ClaudeTurn | undefined;
    try {
      const result = await connect(invocationOf(turn, confined), host, (connection) => {
        talk = new ClaudeTurn(connection, turn, host);
        return talk.run();
      });
      return talk?.hasSent ? result : { ...result, counted: { tokens: true, cost: true } };
    } finally {
      clearPlaceholders(turn.worktree);
    }
  },
  readBack,
};
