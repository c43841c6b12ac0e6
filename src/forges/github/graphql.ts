import * as z from "zod/mini";
import { type FailureKind, ForgeError } from "../../core/forge-error.ts";
import { jsonOf } from "../../core/json.ts";
import { decode, MOST_PAGES, maybe, type Shape, tooManyPages } from "../rest.ts";
import { text } from "../shapes.ts";
import type { Transport } from "../transport.ts";
import { API_HEADERS } from "./rest.ts";

const fault = z.object({ type: text, message: text, path: maybe(z.array(z.union([z.string(), z.number()]))) });
const envelope = z.object({ data: maybe(z.unknown()), errors: maybe(z.array(fault)) });
export type Fault = z.infer<typeof fault>;

const KINDS: Record<string, FailureKind> = {
  NOT_FOUND: "not-found",
  FORBIDDEN: "refused",
  UNPROCESSABLE: "refused",
  INSUFFICIENT_SCOPES: "credentials",
};

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string };
}

export function pageOf<Node>(node: Shape<Node>): Shape<Page<Node>> {
  return z.object({ nodes: z.array(node), pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: text }) });
}

export async function allPages<Node>(read: (after: string | null) => Promise<Page<Node>>, first?: Page<Node>) {
  let page = first ?? (await read(null));
  const nodes = [...page.nodes];
  for (let pages = 1; page.pageInfo.hasNextPage; pages++) {
    if (pages === MOST_PAGES) throw tooManyPages("A list");
    page = await read(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}

/** GraphQL's errors come with HTTP 200, and may stand beside data. */
export class GraphQL {
  private readonly url: string;

  constructor(
    root: string,
    private readonly transport: Transport,
  ) {
    this.url = `${root.replace(/\/api\/v3$/, "/api")}/graphql`;
  }

  async run<Value>(query: string, variables: object, shape: Shape<Value>): Promise<Value> {
    const { data, faults } = await this.partial(query, variables);
    if (faults[0]) throw this.failure(faults[0], isMutation(query));
    return decode(shape, data, isMutation(query));
  }

  /** For a batch, in which one fault must not spoil the rest. */
  async partial(query: string, variables: object): Promise<{ data: unknown; faults: Fault[] }> {
    if (!this.transport.hasToken) throw new ForgeError("credentials", "GitHub's GraphQL API needs a token.");
    const isWrite = isMutation(query);
    const headers = { ...API_HEADERS, "content-type": "application/json" };
    const body = JSON.stringify({ query, variables });
    const reply = await this.transport.send({
      url: this.url,
      method: "POST",
      headers,
      body,
      isWrite,
      quota: "graphql",
    });
    const { data, errors: faults = [] } = decode(envelope, jsonOf(reply.text), isWrite);
    if (faults.some(({ type }) => type.startsWith("RATE_LIMIT")))
      throw this.transport.limits.exceeded("graphql", reply.headers);
    this.transport.limits.served();
    if (faults[0] && !data) throw this.failure(faults[0], isWrite);
    return { data, faults };
  }

  failure({ type, message }: Fault, isWrite = false): ForgeError {
    // An older Enterprise server turns down a field that it lacks, with no type.
    const isUnknownField = /doesn't exist on type|isn't a defined input type/.test(message);
    const kind = isUnknownField ? "refused" : KINDS[type];
    return this.transport.failure(kind ?? (isWrite ? "outcome-unknown" : "outage"), message);
  }
}

const isMutation = (query: string): boolean => query.startsWith("mutation");
