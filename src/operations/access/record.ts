import { describeIdentity } from "../../core/identity.ts";
import { oneLine } from "../../core/text.ts";
import { recordChange } from "../../store/history.ts";
import type { Context } from "../context.ts";
import { type Call, commandLineOf } from "./call.ts";

const LONGEST_COMMAND = 300;

/** Has each transaction of the call say who made it, so that no change can be stored without that. */
export function recordWrites(context: Context, call: Call): void {
  const id = `${process.pid} ${Date.now()} ${performance.now()}`;
  const { identity } = context;
  const [by, command] = [describeIdentity(identity), oneLine(commandLineOf(call), LONGEST_COMMAND)];
  context.onWrite = (store) =>
    recordChange(store, id, { plan: null, task: null, ...context.subject, role: identity.role, by, command });
}
