import { createHash } from "node:crypto";
import type { Answer, Incoming } from "./http.ts";
import { Refusal } from "./model.ts";
import { checkedReply, checkRequest, type findOperation } from "./openapi.ts";
import { HANDLERS, type RestReply } from "./rest.ts";
import type { GitHubStandIn } from "./stand-in.ts";

type Route = NonNullable<ReturnType<typeof findOperation>>;

/** One REST operation, with its schemas, pages and ETag. */
export function serveRest(hub: GitHubStandIn, { operation, params }: Route, request: Incoming): Answer {
  const query = request.url.searchParams;
  const sent = JSON.parse(request.body.toString() || "{}");
  checkRequest(operation, query, sent);

  function handle(): RestReply {
    const handler = HANDLERS[operation.id];
    if (!handler) throw new Error(`The stand-in does not serve ${operation.id}`);
    try {
      const repo = hub.repo(params.repo ? `${params.owner}/${params.repo}` : (hub.repos[0]?.name ?? ""));
      return handler({ hub, repo, params, query, body: sent });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [error.status, { message: error.message, errors: error.errors }];
    }
  }

  const [status, whole, location] = handle();
  const { page, links } = Array.isArray(whole) ? paged(whole, request.url) : { page: whole, links: {} };
  const body = checkedReply(operation, status, page);
  if (location) return { status, body, headers: { location } };
  if (request.method !== "GET" || status !== 200) return { status, body };
  const etag = `"${createHash("sha1").update(JSON.stringify(body)).digest("hex")}"`;
  if (request.headers["if-none-match"] === etag) return { status: 304, headers: { etag } };
  return { status, body, headers: { etag, ...links } };
}

function paged(items: unknown[], url: URL): { page: unknown[]; links: Record<string, string> } {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(number + 1));
  const page = items.slice((number - 1) * size, number * size);
  return { page, links: number * size < items.length ? { link: `<${next}>; rel="next"` } : {} };
}
