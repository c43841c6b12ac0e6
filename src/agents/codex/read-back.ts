import { connect } from "../connection.ts";
import type { Place, TurnHost } from "../driver.ts";
import type { NativeAgent } from "../native.ts";
import { itemsResponse } from "./messages.ts";
import { type Rpc, RpcError, rpcOver } from "./rpc.ts";
import { initialize, invocationOf } from "./thread.ts";

const PAGE_SIZE = 100;
const PAGE_LIMIT = 1_000;

/** Newest first, since a message in doubt is among the last. */
async function search(rpc: Rpc, threadId: string, marks: readonly string[]): Promise<string[] | null> {
  const found = new Set<string>();
  let cursor: string | undefined;
  for (let pages = 0; pages < PAGE_LIMIT; pages++) {
    const params = { threadId, cursor, limit: PAGE_SIZE, sortDirection: "desc" };
    const { data, nextCursor } = await rpc.request("thread/items/list", params, itemsResponse);
    const texts = data.flatMap(({ item }) => (item?.type === "userMessage" ? item.content : []));
    for (const mark of marks) if (texts.some(({ text }) => text.includes(mark))) found.add(mark);
    const standing = marks.filter((mark) => found.has(mark));
    if (nextCursor === undefined || standing.length === marks.length) return standing;
    cursor = nextCursor;
  }
  return null;
}

export async function readBack(
  { agent }: Place<NativeAgent>,
  session: string,
  marks: readonly string[],
  host: TurnHost,
): Promise<string[] | null> {
  let standing: string[] | null = null;
  await connect(invocationOf(agent), host, async (connection) => {
    const rpc = rpcOver(connection, { notification: () => {}, request: async () => undefined });
    try {
      await initialize(rpc);
      standing = await search(rpc, session, marks);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
    }
    return { outcome: "finished", summary: "" };
  });
  return standing;
}
