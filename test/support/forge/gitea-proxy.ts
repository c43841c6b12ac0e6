import { request as httpRequest, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { isPush } from "../github/git-http.ts";
import { type Answer, type Incoming, listen, respond } from "../github/http.ts";
import { DRAFT, type GiteaApi } from "./gitea-api.ts";
import type { Traffic, WriteKind } from "./traffic.ts";

const KINDS: [RegExp, WriteKind][] = [
  [/^POST .*\/pulls$/, "create-pull"],
  [/^PATCH .*\/pulls\/\d+$/, "update-pull"],
  [/^POST .*\/issues\/\d+\/comments$/, "create-note"],
  [/^PATCH .*\/issues\/comments\/\d+$/, "update-note"],
  [/^POST .*\/pulls\/\d+\/merge$/, "merge"],
];

/** Stands in front of Gitea's API and git. It listens before Gitea starts, since Gitea's links must name it. */
export async function startProxy() {
  let target: { api: GiteaApi; traffic: Traffic } | undefined;

  async function serve(message: IncomingMessage) {
    if (!target) return undefined;
    const { api, traffic } = target;
    const url = new URL(api.server.url + message.url);
    const request = { method: message.method ?? "GET", url, headers: message.headers, body: await buffer(message) };
    return traffic.pass(await kindOf(api, request), () => forward(request));
  }

  const server = await listen((message, response) =>
    serve(message).then(
      (answer) => respond(response, answer),
      (error) => respond(response, { status: 502, body: { message: String(error) } }),
    ),
  );
  const leadTo = (api: GiteaApi, traffic: Traffic) => {
    target = { api, traffic };
  };
  return { ...server, leadTo };
}

export type GiteaProxy = Awaited<ReturnType<typeof startProxy>>;

async function kindOf(api: GiteaApi, request: Incoming): Promise<WriteKind | undefined> {
  if (isPush(request)) return "push";
  const { method, url, body } = request;
  const kind = KINDS.find(([pattern]) => pattern.test(`${method} ${url.pathname}`))?.[1];
  if (kind !== "update-pull") return kind;
  // Marking ready is an edit that takes the prefix off the title.
  const { title } = JSON.parse(body.toString());
  if (title === undefined || DRAFT.test(title)) return kind;
  const before = await api.send<{ title: string }>("GET", url.pathname.replace("/api/v1", "")).catch(() => undefined);
  return DRAFT.test(before?.title ?? "") ? "mark-ready" : kind;
}

async function forward({ method, url, headers, body }: Incoming): Promise<Answer> {
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    httpRequest(url, { method, headers: endToEnd(headers), agent: false }, resolve)
      .on("error", reject)
      .end(body),
  );
  return { status: reply.statusCode ?? 502, headers: endToEnd(reply.headers), body: await buffer(reply) };
}

function endToEnd(headers: IncomingMessage["headers"]) {
  const kept = Object.entries(headers).filter(([name]) => !/^(connection|keep-alive|transfer-encoding)$/.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
}
