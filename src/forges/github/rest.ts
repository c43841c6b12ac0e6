import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import * as z from "zod/mini";
import { ForgeError } from "../../core/forge-error.ts";
import { decode, MOST_PAGES, type Rest, type Shape, tooManyPages } from "../rest.ts";
import type { Transport } from "../transport.ts";

/** Later versions no longer give a pull request's merged commit. */
export const API_HEADERS = { "x-github-api-version": "2022-11-28", "user-agent": "towline" };

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

const quiet = (): void => {};

/** Octokit builds requests and follows pages. It never sees the token, so none of its errors can hold it. */
export function githubRest(baseUrl: string, transport: Transport): Rest {
  async function fetch(url: string, { method, headers, body }: Outgoing): Promise<Response> {
    const call = { url, method, body, headers: { ...headers, ...API_HEADERS }, isWrite: method !== "GET" };
    const reply = await transport.send({ ...call, quota: "rest" });
    transport.limits.served();
    return new Response(reply.text || null, { status: reply.status, headers: reply.headers });
  }
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  const octokit = new (Octokit.plugin(paginateRest))({ baseUrl, log, request: { fetch, log } });
  octokit.hook.error("request", (error) => {
    throw error.cause instanceof ForgeError ? error.cause : error;
  });

  return {
    get: async (url, shape) => decode(shape, (await octokit.request({ method: "GET", url })).data),
    write: async (method, url, data, shape) => decode(shape, (await octokit.request({ method, url, data })).data, true),
    async list<Value>(url: string, shape: Shape<Value>) {
      const pages: Value[][] = [];
      for await (const { data } of octokit.paginate.iterator({ method: "GET", url, per_page: 100 }))
        if (pages.push(decode(z.array(shape), data)) > MOST_PAGES) throw tooManyPages(url);
      return pages.flat();
    },
  };
}
