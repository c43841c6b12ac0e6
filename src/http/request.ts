import { isFields } from "../core/answer.ts";
import { messageOf, TowlineError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import type { Field, Operation } from "../operations/operation.ts";
import type { Exchange } from "./respond.ts";

/** The longest message, at four bytes a character, fits twice. */
const LARGEST_BODY = 256 * 1024;

/** It counts as it reads, since a request need not give its length. */
async function textOf(c: Exchange): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream would close the connection before the refusal is sent.
  for await (const chunk of c.req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > LARGEST_BODY)
      throw new TowlineError("too_large", `A request's body may have ${LARGEST_BODY / 1024} KiB at most.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export async function bodyOf(c: Exchange): Promise<Record<string, unknown>> {
  const text = await textOf(c);
  if (text === "") return {};
  if (!/^application\/json\b/i.test(c.req.header("content-type") ?? ""))
    throw new TowlineError("usage", "Send the body as JSON, with Content-Type: application/json.");
  let body: unknown;
  try {
    body = JSON.parse(text.replace(/^\ufeff/, ""));
  } catch (error) {
    throw new TowlineError("usage", `The body is not JSON: ${oneLine(messageOf(error), 200)}`);
  }
  if (!isFields(body))
    throw new TowlineError("usage", 'The body must be a JSON object, such as {"task": "tags/search"}.');
  return { ...body };
}

/** A value that is not of its field's type stays text, for the field to refuse. */
function typed(values: string[], type: Field["type"] | undefined): unknown {
  const [value = ""] = values;
  if (type === "list" || values.length > 1) return values;
  if (type === "boolean" && /^(true|false|1|0|)$/.test(value)) return value !== "false" && value !== "0";
  return type === "number" && /^\d+$/.test(value) ? Number(value) : value;
}

export function queryOf(c: Exchange, { input }: Operation): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(c.req.queries()).map(([key, values]) => [key, typed(values, input[key]?.type)]),
  );
}

/** Settles when the client has stopped waiting. */
export function departureOf(c: Exchange): Promise<void> {
  return new Promise((resolve) => c.req.raw.signal.addEventListener("abort", () => resolve()));
}
