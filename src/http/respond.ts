import type { Context as Exchange } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type ErrorCode, TowlineError } from "../core/errors.ts";
import type { Reply } from "../operations/reply.ts";

export type { Exchange };

const STATUSES: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  not_found: 404,
  forbidden: 403,
  bad_identity: 403,
  refused: 409,
  unfinished: 409,
  unhealthy: 409,
  too_large: 413,
  forge: 502,
  timeout: 504,
};

export function statusOf({ error }: Reply): ContentfulStatusCode {
  if (!error) return 200;
  return STATUSES[error.code] ?? (new TowlineError(error.code, "").isBadInput ? 400 : 500);
}

/** For a request that reaches no operation. */
export function refuse(
  c: Exchange,
  status: ContentfulStatusCode,
  code: ErrorCode,
  message: string,
  fix: string | null = null,
): Response {
  return c.json({ ok: false, error: { code, message, fix } } satisfies Reply, status);
}
