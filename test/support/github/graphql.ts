import { schema as published } from "@octokit/graphql-schema";
import {
  buildClientSchema,
  defaultFieldResolver,
  type GraphQLFieldResolver,
  GraphQLInt,
  getNamedType,
  graphql,
  type IntrospectionQuery,
  responsePathAsArray,
} from "graphql";
import { rootOf } from "./graph.ts";
import { Refusal } from "./model.ts";
import type { GitHubStandIn } from "./stand-in.ts";

const schema = buildClientSchema(published.json as IntrospectionQuery, { assumeValid: true });
// GitHub sends ids of more than 32 bits in fields of this type.
GraphQLInt.serialize = Number;

/** Runs a query on GitHub's published schema. A resolver gives a whole array, which is cut into pages here. */
export async function execute(hub: GitHubStandIn, source: string, variableValues: Record<string, unknown>) {
  const sizes = new Map<string, number>();

  const fieldResolver: GraphQLFieldResolver<unknown, unknown> = (parent, args, context, info) => {
    const value = defaultFieldResolver(parent, args, context, info);
    if (!getNamedType(info.returnType).name.endsWith("Connection")) return value;
    const size: number = args.first ?? args.last;
    if (!(size >= 1 && size <= 100)) throw new Error(`${info.fieldName} needs a first or last of 1 to 100`);
    const path = responsePathAsArray(info.path).filter((step) => typeof step === "string");
    sizes.set(`${path.join("/")}/`, size);
    const all = value as unknown[];
    const start = args.first ? Number(args.after ?? 0) : Math.max(all.length - size, 0);
    const pageInfo = { hasNextPage: start + size < all.length, endCursor: String(start + size) };
    return { nodes: all.slice(start, start + size), totalCount: all.length, pageInfo };
  };

  const { data, errors } = await graphql({ schema, source, variableValues, rootValue: rootOf(hub), fieldResolver });
  const faults = errors?.map(({ originalError, message, path }) => {
    if (!(originalError instanceof Refusal)) throw new Error(`GraphQL: ${message}`);
    return { type: originalError.type, message, path };
  });
  return { body: { data, errors: faults }, points: pointsOf(sizes) };
}

/** GitHub's formula, over the connections that were reached: each is one request per possible parent, and 100 are a point. */
function pointsOf(sizes: Map<string, number>) {
  let requests = 0;
  for (const path of sizes.keys())
    requests += [...sizes].reduce((n, [above, size]) => (above !== path && path.startsWith(above) ? n * size : n), 1);
  return Math.max(1, Math.round(requests / 100));
}
