import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { isPush, serveGit } from "./git-http.ts";
import { execute } from "./graphql.ts";
import { HostedRepo } from "./hosted-repo.ts";
import { type Answer, type Incoming, listen, respond, startLogStore } from "./http.ts";
import { found, type HostedBoard } from "./model.ts";
import { findOperation } from "./openapi.ts";
import { serveRest } from "./serve-rest.ts";

/** `drop-reply` does the work and then hangs up. An answer is given instead of doing the work. */
export type Trap = "drop-reply" | Answer;

export const OUTAGE: Answer = { status: 503, body: { message: "Service Unavailable" } };

export const primaryLimit = (resetAt: number, isGraphQL = false): Answer => ({
  status: isGraphQL ? 200 : 403,
  headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.ceil(resetAt / 1000)) },
  body: isGraphQL ? { errors: [{ type: "RATE_LIMITED" }] } : { message: "API rate limit exceeded" },
});

export const secondaryLimit = (seconds?: number): Answer => ({
  status: 403,
  headers: seconds ? { "retry-after": String(seconds) } : {},
  body: { message: "You have exceeded a secondary rate limit." },
});

/** A stateful GitHub on loopback, laid out as an Enterprise server. Traffic that breaks a schema makes `close` throw. */
export class GitHubStandIn {
  readonly login = "maintainer";
  readonly token = randomUUID();
  readonly writers = [this.login];
  readonly repos: HostedRepo[] = [];
  readonly boards: HostedBoard[] = [];
  /** By operation id, or the name of a mutation, or `query`, `git-push` or `git`. */
  readonly requests: string[] = [];
  /** What counts against the two hourly limits. */
  readonly spent = { rest: 0, graphql: 0 };
  /** Older Enterprise servers have no sub-issues or dependencies. */
  hasIssueLinks = true;
  /** Fine-grained tokens may not read checks. */
  showsChecks = true;
  /** Stands between a client and every answer. To give none is to hang up. */
  intercept = (_name: string, work: () => Promise<Answer>): Promise<Answer | undefined> => work();
  logs!: Awaited<ReturnType<typeof startLogStore>>;
  private server!: Awaited<ReturnType<typeof listen>>;
  private readonly root = mkdtempSync(join(tmpdir(), "towline-github-"));
  private readonly traps: { name: string; trap: Trap; times: number }[] = [];
  private readonly faults: unknown[] = [];

  static async start() {
    const hub = new GitHubStandIn();
    hub.logs = await startLogStore();
    hub.server = await listen((request, response) =>
      hub.serve(request, response).catch((error) => {
        // A client that was killed in mid-request is no fault.
        if (request.complete) hub.faults.push(error);
        response.writeHead(500).end(String(error));
      }),
    );
    return hub;
  }

  get apiUrl() {
    return `${this.server.url}/api/v3`;
  }

  addRepo(name: string, parent?: HostedRepo) {
    const repo = new HostedRepo(name, `${this.server.url}/${name}`, join(this.root, name), parent);
    this.repos.push(repo);
    return repo;
  }

  repo(name: string) {
    return found(this.repos.find((repo) => repo.name.toLowerCase() === name.toLowerCase()));
  }

  /** For the next requests of a name in `requests`, or of any with `*`. Gives a function that ends it early. */
  trap(name: string, trap: Trap, times = 1) {
    const set = { name, trap, times };
    this.traps.push(set);
    return () => {
      set.times = 0;
    };
  }

  async close() {
    // Work that the closing cuts short may still fail, and does not count.
    const [fault] = this.faults;
    await Promise.all([this.server.close(), this.logs.close()]);
    // A git that was taking a push may still add files, which a retry inside `rm` does not list.
    const remove = () => rm(this.root, { recursive: true, force: true, maxRetries: 3 });
    await remove().catch(remove).catch(remove);
    if (fault) throw fault;
  }

  private async serve(message: IncomingMessage, response: ServerResponse) {
    const { method = "GET", headers } = message;
    const url = new URL(message.url ?? "", this.server.url);
    const { name, answer } = this.route({ method, url, headers, body: await buffer(message) });
    this.requests.push(name);
    const set = this.traps.find((each) => each.times > 0 && [name, "*"].includes(each.name));
    if (set) set.times--;
    const given = set && set.trap !== "drop-reply" ? set.trap : await this.intercept(name, answer);
    respond(response, set?.trap === "drop-reply" ? undefined : given);
  }

  private route(request: Incoming): { name: string; answer: () => Promise<Answer> } {
    const { method, url, headers, body } = request;
    const [, repo, path] = /^\/([^/]+\/[^/]+)\.git(\/.*)$/.exec(url.pathname) ?? [];
    if (repo && path) {
      const answer = () => serveGit(this.repo(repo), path, request, this.token);
      return { name: isPush(request) ? "git-push" : "git", answer };
    }

    if (headers["x-github-api-version"] !== "2022-11-28") throw new Error(`No API version for ${url.pathname}`);
    const isPublic = method === "GET" && url.pathname.includes("/repos/");
    if (headers.authorization ? headers.authorization !== `token ${this.token}` : !isPublic)
      return { name: "unauthorized", answer: async () => ({ status: 401, body: { message: "Bad credentials" } }) };

    if (url.pathname === "/api/graphql") {
      const { query, variables } = JSON.parse(body.toString());
      const answer = async () => {
        const result = await execute(this, query, variables);
        this.spent.graphql += result.points;
        return { status: 200, body: result.body };
      };
      return { name: /^mutation[^{]*\{\s*(\w+)/.exec(query)?.[1] ?? "query", answer };
    }

    const route = findOperation(method, url.pathname.replace(/^\/api\/v3/, ""));
    if (!route) throw new Error(`No operation for ${method} ${url.pathname}`);
    const answer = async () => {
      const result = serveRest(this, route, request);
      if (result.status !== 304) this.spent.rest++;
      return result;
    };
    return { name: route.operation.id, answer };
  }
}
