import { jsonOf } from "../core/json.ts";

const FENCED = /^```(?:json)?[ \t]*\r?\n([\s\S]*)\n```$/i;

/** A message that is one document, bare or fenced. None is picked out of prose, which could be quoting the worker. */
export function answerInMessage(message: string): unknown {
  const text = message.trim();
  return jsonOf(FENCED.exec(text)?.[1] ?? text);
}

/** A program may log before it answers, and its two streams are one here. */
export function answerInOutput(output: string): unknown {
  const text = output.trim();
  return jsonOf(text) ?? jsonOf(text.slice(text.lastIndexOf("\n") + 1));
}
