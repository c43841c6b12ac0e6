import * as z from "zod/mini";
import { jsonOf } from "../../core/json.ts";
import { decode, MOST_PAGES, type Rest, type Shape, tooManyPages } from "../rest.ts";
import type { Reply, Transport } from "../transport.ts";

const PAGE_SIZE = 50;

export function giteaRest(root: string, transport: Transport): Rest {
  async function send(method: string, path: string, data?: object): Promise<Reply> {
    const call = { url: root + path, method, body: data && JSON.stringify(data), isWrite: method !== "GET" };
    const reply = await transport.send({ ...call, headers: { "content-type": "application/json" }, quota: "rest" });
    transport.limits.served();
    return reply;
  }

  return {
    get: async (path, shape) => decode(shape, jsonOf((await send("GET", path)).text)),
    write: async (method, path, body, shape) => decode(shape, jsonOf((await send(method, path, body)).text), true),

    /** Some lists have a total, some have pages with no total, and some are whole on every page. */
    async list<Value>(path: string, shape: Shape<Value>) {
      const items: Value[] = [];
      let previous: string | undefined;
      for (let page = 1; page <= MOST_PAGES; page++) {
        const reply = await send("GET", `${path}${path.includes("?") ? "&" : "?"}limit=${PAGE_SIZE}&page=${page}`);
        const found = decode(z.nullable(z.array(shape)), jsonOf(reply.text)) ?? [];
        if (found.length === 0 || reply.text === previous) return items;
        items.push(...found);
        // A timeline's total counts only the page that it comes with.
        const total = path.endsWith("/timeline") ? null : reply.headers.get("x-total-count");
        if (total !== null && items.length >= Number(total)) return items;
        previous = reply.text;
      }
      throw tooManyPages(path);
    },
  };
}
