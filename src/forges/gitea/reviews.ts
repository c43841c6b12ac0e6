import * as z from "zod/mini";
import type { ReviewThread } from "../../core/forge.ts";
import { maybe, type Rest } from "../rest.ts";
import { text, user } from "../shapes.ts";
import { summaryThreads } from "../summaries.ts";
import { writeAccess } from "../write-access.ts";

const review = z.object({
  id: z.number(),
  state: text,
  comments_count: z.number(),
  user: maybe(user),
  body: text,
  html_url: text,
  dismissed: maybe(z.boolean()),
});
const comment = z.object({
  id: z.number(),
  user: maybe(user),
  resolver: maybe(user),
  body: text,
  html_url: text,
  path: text,
  position: maybe(z.number()),
  original_position: maybe(z.number()),
});

async function submittedReviews(rest: Rest, path: string, number: number): Promise<z.infer<typeof review>[]> {
  const all = await rest.list(`${path}/pulls/${number}/reviews`, review);
  return all.filter(({ state }) => state !== "PENDING" && state !== "REQUEST_REVIEW").sort((a, b) => a.id - b.id);
}

/** A reply joins the review that it answers, so the number of reviews would not show it. */
export async function reviewCount(rest: Rest, path: string, number: number): Promise<number> {
  return (await submittedReviews(rest, path, number)).reduce((sum, each) => sum + Math.max(each.comments_count, 1), 0);
}

/** Gitea has no threads. As on its pages, the comments on one line make one. */
export async function reviewThreads(rest: Rest, path: string, number: number): Promise<ReviewThread[]> {
  const canWrite = writeAccess(rest, path);
  const threads = new Map<string, ReviewThread>();
  const reviews = await submittedReviews(rest, path, number);
  for (const { id, comments_count } of reviews) {
    if (comments_count === 0) continue;
    for (const raw of await rest.get(`${path}/pulls/${number}/reviews/${id}/comments`, z.array(comment))) {
      const place = JSON.stringify([raw.path, raw.position, raw.original_position]);
      const thread = threads.get(place) ?? {
        id: String(raw.id),
        path: raw.path,
        line: raw.position || null,
        isResolved: raw.resolver !== undefined,
        comments: [],
      };
      const author = raw.user?.login ?? "";
      thread.comments.push({
        id: String(raw.id),
        author,
        body: raw.body,
        url: raw.html_url,
        authorCanWrite: await canWrite(author),
      });
      threads.set(place, thread);
    }
  }
  const summaries = reviews.map((raw) => ({
    id: String(raw.id),
    author: raw.user?.login ?? "",
    body: raw.body,
    url: raw.html_url,
    approves: raw.state === "APPROVED",
    isDismissed: raw.dismissed ?? false,
  }));
  return [...threads.values(), ...(await summaryThreads(summaries, canWrite))];
}
