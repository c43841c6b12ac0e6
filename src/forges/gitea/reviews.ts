import * as z from "zod/mini";
import type { ReviewThread } from "../../core/forge.ts";
import { maybe, type Rest } from "../rest.ts";
import { text, user } from "../shapes.ts";
import { writeAccess } from "../write-access.ts";

const review = z.object({ id: z.number(), state: text, comments_count: z.number() });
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

export async function submittedReviews(rest: Rest, path: string, number: number): Promise<z.infer<typeof review>[]> {
  return (await rest.list(`${path}/pulls/${number}/reviews`, review)).filter(({ state }) => state !== "PENDING");
}

/** Gitea has no threads. As on its pages, the comments on one line make one. */
export async function reviewThreads(rest: Rest, path: string, number: number): Promise<ReviewThread[]> {
  const canWrite = writeAccess(rest, path);
  const threads = new Map<string, ReviewThread>();
  for (const { id, comments_count } of await submittedReviews(rest, path, number)) {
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
      thread.comments.push({ author, body: raw.body, url: raw.html_url, authorCanWrite: await canWrite(author) });
      threads.set(place, thread);
    }
  }
  return [...threads.values()];
}
