import type { Author } from "./rig.ts";

export const DRAFT = /^WIP:\s*/;

export interface GiteaServer {
  /** Gitea's own port, with no proxy. */
  url: string;
  tokens: Record<Author, string>;
}

export class GiteaApi {
  constructor(readonly server: GiteaServer) {}

  async send<Value>(method: string, path: string, body?: object, author: Author = "maintainer"): Promise<Value> {
    const headers = { authorization: `token ${this.server.tokens[author]}`, "content-type": "application/json" };
    const response = await fetch(`${this.server.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : (undefined as Value);
  }

  async list<Value>(path: string): Promise<Value[]> {
    const all: Value[] = [];
    for (let page = 1; ; page++) {
      const found = await this.send<Value[]>("GET", `${path}${path.includes("?") ? "&" : "?"}limit=50&page=${page}`);
      all.push(...found);
      if (found.length < 50) return all;
    }
  }
}
