import * as z from "zod/mini";
import { hasCode, messageOf } from "../core/errors.ts";
import { type FailureKind, ForgeError } from "../core/forge-error.ts";
import { jsonOf } from "../core/json.ts";
import { redact } from "../core/secrets.ts";
import { oneLine, withoutStop } from "../core/text.ts";
import type { Quota, RateLimits } from "./rate-limit.ts";

const TIMEOUT = 30_000;
const MOST_REDIRECTS = 5;
const MOST_CACHED = 1000;
const LONGEST_MESSAGE = 500;
/** No connection was made, so nothing was written. */
const UNSENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

export interface Call {
  url: string;
  method: string;
  headers?: Record<string, string>;
  body?: string;
  /** Not the same as the method: a GraphQL query is a POST. */
  isWrite: boolean;
  quota: Quota;
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

/** The only code that holds the token and touches the network. It gives a successful reply or a `ForgeError`. */
export class Transport {
  readonly #token: string | null;
  private readonly origin: string;
  private readonly cache = new Map<string, Reply>();

  constructor(
    root: string,
    token: string | null,
    readonly limits: RateLimits,
    private readonly signal?: AbortSignal,
  ) {
    this.origin = new URL(root).origin;
    this.#token = token;
  }

  get hasToken(): boolean {
    return this.#token !== null;
  }

  async send(call: Call): Promise<Reply> {
    await this.limits.admit(call.quota, call.isWrite);
    let url = new URL(call.url);
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const reply = await this.exchange(call, url);
      if (reply.status < 300) return reply;
      const location = reply.headers.get("location");
      if (reply.status >= 400 || !location || !URL.canParse(location, url.href)) throw this.failureOf(call, url, reply);
      // Followed, a write would turn into a read, or land in a repository that nobody named.
      if (call.method !== "GET") throw this.failure("refused", `${url.pathname} has moved to ${location}.`);
      url = new URL(location, url);
    }
    throw this.failure("outage", `${call.url} redirects in a circle.`);
  }

  failure(kind: FailureKind, message: string): ForgeError {
    return new ForgeError(kind, oneLine(redact(message, this.#token ? [this.#token] : []), LONGEST_MESSAGE));
  }

  private async exchange(call: Call, url: URL): Promise<Reply> {
    const isForge = url.origin === this.origin;
    const isCacheable = isForge && call.method === "GET";
    const cached = isCacheable ? this.cache.get(url.href) : undefined;
    const headers = { ...call.headers };
    if (isForge && this.#token) headers.authorization = `token ${this.#token}`;
    if (cached) headers["if-none-match"] = cached.headers.get("etag") ?? "";
    try {
      const { method, body } = call;
      const signal = this.signal ?? AbortSignal.timeout(TIMEOUT);
      const response = await fetch(url, { method, body, headers, signal, redirect: "manual" });
      const reply = { status: response.status, headers: response.headers, text: await response.text() };
      if (cached && reply.status === 304) return cached;
      if (isCacheable && reply.status === 200 && reply.headers.has("etag")) this.remember(url, reply);
      return reply;
    } catch (error) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      const kind = call.isWrite && !hasCode(cause, ...UNSENT) ? "outcome-unknown" : "outage";
      throw this.failure(kind, `No reply to ${call.method} ${url.origin}${url.pathname}: ${messageOf(cause)}`);
    }
  }

  private remember(url: URL, reply: Reply): void {
    this.cache.delete(url.href);
    // A full last page keeps its ETag when another page is added, and its old links would hide that page.
    if (url.searchParams.has("per_page") && !reply.headers.get("link")?.includes('rel="next"')) {
      const items = jsonOf(reply.text);
      if (Array.isArray(items) && items.length >= Number(url.searchParams.get("per_page"))) return;
    }
    this.cache.set(url.href, reply);
    const [oldest = ""] = this.cache.keys();
    if (this.cache.size > MOST_CACHED) this.cache.delete(oldest);
  }

  private failureOf(call: Call, url: URL, { status, headers, text }: Reply): ForgeError {
    const looksLimited =
      headers.has("retry-after") || headers.get("x-ratelimit-remaining") === "0" || /rate limit/i.test(text);
    if (status === 429 || (status === 403 && looksLimited)) return this.limits.exceeded(call.quota, headers);
    return this.failure(
      kindOf(status, call.isWrite),
      `${wordsIn(text)} (${status} for ${call.method} ${url.pathname})`,
    );
  }
}

const complaint = z.object({
  message: z.string(),
  errors: z.catch(z.array(z.object({ message: z.optional(z.string()) })), []),
});

/** The forge's own sentences in an error's body. */
function wordsIn(text: string): string {
  const { data } = complaint.safeParse(jsonOf(text));
  const words = data ? [data.message, ...data.errors.flatMap(({ message }) => message ?? [])].join(": ") : text;
  return withoutStop(oneLine(words, 200)) || "The forge gave no reason";
}

function kindOf(status: number, isWrite: boolean): FailureKind {
  if (status === 401) return "credentials";
  if (status === 404 || status === 410) return "not-found";
  if (status < 500) return "refused";
  // A gateway may give up on a write that the server then finishes.
  return isWrite ? "outcome-unknown" : "outage";
}
