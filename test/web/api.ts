import { request } from "node:http";
import type { Towline } from "../support/towline.ts";

interface Options {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

/** A plain client of the dashboard's server. Unlike `fetch`, it sends any header that it is given. */
export class Api {
  cookie = "";

  constructor(
    readonly url: string,
    readonly pid: number,
  ) {}

  static async start(towline: Towline, ...flags: string[]) {
    const { url, pid } = await towline.ok("web", "--no-open", ...flags);
    return new Api(url, pid);
  }

  static async signIn(towline: Towline) {
    const api = await Api.start(towline);
    [api.cookie] = (await api.send(api.url)).headers["set-cookie"][0].split(";");
    return api;
  }

  open(path: string, { method = "GET", headers = {}, body }: Options = {}) {
    const all = { ...(this.cookie && { cookie: this.cookie }), ...headers };
    return new Promise((resolve, reject) =>
      request(new URL(path, this.url), { method, headers: all, agent: false }, resolve).on("error", reject).end(body),
    );
  }

  async send(path: string, options?: Options) {
    const response = await this.open(path, options);
    const text = Buffer.concat(await response.toArray()).toString();
    const isJson = response.headers["content-type"]?.includes("json") && text;
    return { status: response.statusCode, headers: response.headers, text, ...(isJson && JSON.parse(text)) };
  }

  post(path: string, body: object = {}, headers = {}) {
    return this.send(path, {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", ...headers },
    });
  }

  /** `events` grows until `close`. */
  async follow(headers = {}) {
    const response = await this.open("/api/events", { headers });
    const events = [];
    let pending = "";
    response
      .setEncoding("utf8")
      .on("error", () => {})
      .on("data", (text) => {
        const blocks = (pending + text).split("\n\n");
        pending = blocks.pop();
        for (const block of blocks) {
          const { event, id, data } = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
          events.push({ event, id, data: JSON.parse(data) });
        }
      });
    return {
      events,
      named: (name: string) => events.filter(({ event }) => event === name),
      close: () => response.destroy(),
    };
  }
}
