import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { NO_TOKENS, plus } from "../../src/agents/tokens.ts";
import type { ReviewAnswer } from "../../src/core/review.ts";
import type { Tokens } from "../../src/core/usage.ts";
import { anthropic } from "./model-server-anthropic.ts";
import { chat } from "./model-server-chat.ts";
import { openai } from "./model-server-openai.ts";
import type { Answer, Entry, Headers, Protocol, Reply, StreamEvent } from "./model-server-protocol.ts";

/** What a packet's first line says. `task` is the short id. */
export interface PacketHeading {
  plan: string;
  task: string;
  attempt: number;
  kind: string;
}

/** A request that an agent made during a turn. The heading is that of its latest packet. */
export interface ModelRequest extends PacketHeading {
  /** The latest packet, whole. */
  packet: string;
  /** How many tool results have come back since that packet. */
  step: number;
  model: string;
  history: Entry[];
  /** The request as it was sent, with its system prompt, tools and schema. */
  body: unknown;
}

/** A function may wait before it replies, or for ever. */
export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

export interface ModelServer {
  /** The origin, with no path. */
  url: string;
  /** In order of arrival, retries included. */
  requests: ModelRequest[];
  /** All tokens so far, those of side requests too. A `reset` serves its input and one token of output. */
  readonly served: Tokens;
  /**
   * Scripts the turns whose packet matches. The script added last wins. A request's place in the script is read from
   * its own history, so parallel tasks do not disturb each other, and a retried request gets the same step again.
   * After the last step, or with no script, the model says "Done."
   */
  script(match: Partial<PacketHeading>, steps: Step[]): void;
  /** The first matching request, as soon as there is one. */
  requested(match: Partial<PacketHeading & { step: number }>): Promise<ModelRequest>;
  /** Drops the open connections and refuses new ones, until `accept`. */
  refuse(): Promise<void>;
  /** Listens again, on the same port. */
  accept(): Promise<void>;
  /** Rejects if a step threw, since the agent would only have reported a provider's error. */
  close(): Promise<void>;
}

interface ChangeOptions {
  criteria?: number;
  unmet?: number[];
  path?: string | null;
  line?: number | null;
}

const HEADING = /^# Task ([^/\s]+)\/(\S+), attempt (\d+) \((\w+)\)/m;
const HOUR = 3_600_000;
const DONE: Reply = { say: "Done." };

/** What each answer uses. */
export const USAGE: Tokens = { input: 100, cacheRead: 30, cacheWrite: 0, output: 7 };

/** A step that never replies, which keeps an agent in the middle of its turn. */
export const never: Step = () => new Promise(() => {});

/** A step that approves. A task with no acceptance list has one criterion, its goal. */
export function approves(criteria = 1): { answer: ReviewAnswer } {
  const judged = Array.from({ length: criteria }, (_, index) => ({ number: index + 1, evidence: "Seen.", met: true }));
  return { answer: { criteria: judged, changes: [], summary: "It does what was asked.", verdict: "approve" } };
}

/** A step that asks for one change. `unmet` holds the numbers of the criteria that fail. */
export function requestsChanges(
  problem: string,
  { criteria = 1, unmet = [], path = null, line = null }: ChangeOptions = {},
): { answer: ReviewAnswer } {
  const judged = approves(criteria).answer.criteria.map((each) =>
    unmet.includes(each.number) ? { ...each, evidence: "Missing.", met: false } : each,
  );
  const changes = [{ path, line, problem }];
  return { answer: { criteria: judged, changes, summary: "It needs a change.", verdict: "request_changes" } };
}

function readRequest(history: Entry[], body: { model: string }): ModelRequest | undefined {
  const latest = history.findLastIndex(({ from, text }) => from === "user" && HEADING.test(text));
  const packet = history[latest]?.text;
  if (packet === undefined) return undefined;
  const [, plan = "", task = "", attempt, kind = ""] = HEADING.exec(packet) ?? [];
  const step = history.slice(latest).filter(({ from }) => from === "tool").length;
  return { plan, task, attempt: Number(attempt), kind, packet, step, model: body.model, history, body };
}

function matches(request: ModelRequest, match: Partial<ModelRequest>): boolean {
  return Object.entries(match).every(([key, value]) => request[key as keyof ModelRequest] === value);
}

const namedEvent = (event: StreamEvent) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

function sendJson(response: ServerResponse, status: number, body: unknown, headers: Headers = {}): void {
  response.writeHead(status, { ...headers, "content-type": "application/json" }).end(JSON.stringify(body));
}

/** A model on loopback that follows a script, for running real agent programs with no account. */
export async function startModelServer(): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const scripts: { match: Partial<PacketHeading>; steps: Step[] }[] = [];
  const watchers: ((request: ModelRequest) => void)[] = [];
  const faults: unknown[] = [];
  let served = NO_TOKENS;

  async function replyTo(request: ModelRequest): Promise<Reply> {
    requests.push(request);
    for (const watcher of watchers) watcher(request);
    const step = scripts.findLast(({ match }) => matches(request, match))?.steps[request.step] ?? DONE;
    return typeof step === "function" ? step(request) : step;
  }

  async function serve<Body>(protocol: Protocol<Body>, incoming: IncomingMessage, response: ServerResponse) {
    // An agent that is killed may leave its request half sent.
    const body = (await json(incoming).catch(() => undefined)) as
      | (Body & { model: string; stream?: boolean })
      | undefined;
    if (!body) return sendJson(response, 400, {});
    const request = protocol.offersTools(body) ? readRequest(protocol.history(body), body) : undefined;
    const reply = request ? await replyTo(request) : DONE;
    // The agent has given up waiting.
    if (response.destroyed) return;

    const id = randomUUID().replaceAll("-", "");
    const headers = (reply.limits && protocol.limitHeaders?.(reply.limits)) ?? {};
    const streamHeaders = { ...headers, "content-type": "text/event-stream" };
    const frames = (answer: Answer) => protocol.stream(body, answer, id, USAGE).map(protocol.frame ?? namedEvent);
    const structured = protocol.structured ?? ((answer: unknown): Answer => ({ say: JSON.stringify(answer) }));
    if (!("fail" in reply)) {
      served = plus(served, USAGE);
      const answer = "answer" in reply ? structured(reply.answer) : reply;
      if (!body.stream && protocol.whole) sendJson(response, 200, protocol.whole(body, answer, id, USAGE), headers);
      else response.writeHead(200, streamHeaders).end(frames(answer).join(""));
    } else if (reply.fail === "reset") {
      served = plus(served, { ...USAGE, output: 1 });
      response.writeHead(200, streamHeaders).write(frames({ say: "Cut" })[0] ?? "", () => response.destroy());
    } else {
      const error = protocol.error(reply.fail, reply.resetsAt ?? Date.now() + HOUR);
      sendJson(response, error.status, error.body, { ...error.headers, ...headers });
    }
  }

  async function route(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = `${incoming.method} ${incoming.url?.split("?")[0]}`;
    if (target === "POST /v1/messages") return serve(anthropic, incoming, response);
    if (target === "POST /v1/responses") return serve(openai, incoming, response);
    if (target === "POST /v1/chat/completions") return serve(chat, incoming, response);
    sendJson(response, 404, {});
  }

  const server = createServer((incoming, response) => {
    route(incoming, response).catch((error: unknown) => {
      faults.push(error);
      sendJson(response, 400, { error: { message: `The script failed: ${error}` } });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  async function refuse(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  return {
    url: `http://127.0.0.1:${port}`,
    requests,
    get served() {
      return served;
    },
    refuse,
    accept: async () => void (await once(server.listen(port, "127.0.0.1"), "listening")),
    script: (match, steps) => void scripts.push({ match, steps }),
    requested: (match) =>
      new Promise((resolve) => {
        const watcher = (request: ModelRequest) => matches(request, match) && resolve(request);
        requests.forEach(watcher);
        watchers.push(watcher);
      }),
    async close() {
      await refuse();
      if (faults.length > 0) throw faults[0];
    },
  };
}
