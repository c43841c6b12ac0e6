import * as z from "zod/mini";
import type { ReviewThread } from "../../core/forge.ts";
import { maybe } from "../rest.ts";
import { text, user } from "../shapes.ts";
import { summaryThreads } from "../summaries.ts";
import { writeAccess } from "../write-access.ts";
import { type Client, inRepository } from "./client.ts";
import { allPages, PAGE_INFO, pageOf } from "./graphql.ts";

const COMMENTS = `${PAGE_INFO} nodes { id state author { login } body url }`;
const THREADS = inRepository(
  `pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    ${PAGE_INFO} nodes { id path line isResolved comments(first: 100) { ${COMMENTS} } }
  } }`,
  "$number: Int!, $after: String",
);
const REVIEWS = inRepository(
  `pullRequest(number: $number) { reviews(first: 100, after: $after) { ${COMMENTS} } }`,
  "$number: Int!, $after: String",
);
const MORE_COMMENTS = `query($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${COMMENTS} } } }
}`;

const comments = pageOf(z.object({ id: z.string(), state: text, author: maybe(user), body: text, url: text }));
const thread = z.object({ id: z.string(), path: text, line: maybe(z.number()), isResolved: z.boolean(), comments });
const threads = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: pageOf(thread) }) }) });
const reviews = z.object({ repository: z.object({ pullRequest: z.object({ reviews: comments }) }) });
const moreComments = z.object({ node: z.object({ comments }) });

export async function reviewThreads({ graphql, rest, path, names }: Client, number: number): Promise<ReviewThread[]> {
  const canWrite = writeAccess(rest, path);
  const found = await allPages(async (after) => {
    const { repository } = await graphql.run(THREADS, { ...names, number, after }, threads);
    return repository.pullRequest.reviewThreads;
  });
  const result: ReviewThread[] = [];
  for (const raw of found) {
    const more = async (after: string | null) =>
      (await graphql.run(MORE_COMMENTS, { id: raw.id, after }, moreComments)).node.comments;
    const read: ReviewThread["comments"] = [];
    for (const { id, state, author, body, url } of await allPages(more, raw.comments)) {
      // The token's user is shown their own unsent comments.
      if (state === "PENDING") continue;
      const login = author?.login ?? "";
      read.push({ id, author: login, body, url, authorCanWrite: await canWrite(login) });
    }
    if (read.length > 0) result.push({ ...raw, line: raw.line ?? null, comments: read });
  }
  const all = await allPages(
    async (after) => (await graphql.run(REVIEWS, { ...names, number, after }, reviews)).repository.pullRequest.reviews,
  );
  const submitted = all
    .filter(({ state }) => state !== "PENDING")
    .map(({ state, author, ...review }) => ({
      ...review,
      author: author?.login ?? "",
      approves: state === "APPROVED",
      isDismissed: state === "DISMISSED",
    }));
  return [...result, ...(await summaryThreads(submitted, canWrite))];
}
