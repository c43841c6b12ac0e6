import type { ReviewThread } from "../core/forge.ts";
import type { CanWrite } from "./write-access.ts";

export interface Review {
  id: string;
  author: string;
  body: string;
  url: string;
  approves: boolean;
  isDismissed: boolean;
}

/** The texts of submitted reviews, given oldest first, as threads on no file. */
export async function summaryThreads(reviews: Review[], canWrite: CanWrite): Promise<ReviewThread[]> {
  const threads: ReviewThread[] = [];
  for (const [index, { author, body, url, ...review }] of reviews.entries()) {
    if (review.approves || !body.trim()) continue;
    const id = `review:${review.id}`;
    const isResolved =
      review.isDismissed || reviews.slice(index).some((later) => later.approves && later.author === author);
    const comments = [{ id, author, body, url, authorCanWrite: await canWrite(author) }];
    threads.push({ id, path: "", line: null, isResolved, comments });
  }
  return threads;
}
