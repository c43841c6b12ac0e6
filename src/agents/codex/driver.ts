import { connect } from "../connection.ts";
import type { Driver, TurnResult } from "../driver.ts";
import type { NativeAgent } from "../native.ts";
import { readBack } from "./read-back.ts";
import { invocationOf } from "./thread.ts";
import { CodexTurn } from "./turn.ts";

export const codexDriver: Driver<NativeAgent> = {
  async run(turn, host): Promise<TurnResult> {
    let talk: CodexTurn | undefined;
    const result = await connect(invocationOf(turn.agent), host, (connection) => {
      talk = new CodexTurn(connection, turn, host);
      return talk.run();
    });
    return talk?.hasSent ? result : { ...result, counted: { tokens: true, cost: false } };
  },
  readBack,
};
