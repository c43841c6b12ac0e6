// Tells a request for a lead from a plan's file. A lead costs money, so what is in doubt is taken for a file.

import { existsSync } from "node:fs";
import { extname, resolve } from "node:path";
import { DRAFT_LIMITS } from "../core/draft.ts";
import { TowlineError } from "../core/errors.ts";
import { grouped, oneLine, shellWord } from "../core/text.ts";
import { decode } from "./decode.ts";
import { Faults, Refusal, WHOLE_FILE } from "./faults.ts";
import { missingFile, readSource, similarFile } from "./source.ts";

const PROSE = [".txt", ".text", ".rst", ".adoc"];
const MARKDOWN = [".md", ".markdown"];
const KNOWN = [".yaml", ".yml", ".json", ...MARKDOWN, ...PROSE];
/** As text, because Node looks up a literal's Unicode classes as it loads the file, needed or not. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{5}`;

const extensionOf = (path: string): string => extname(path).toLowerCase();

/** Whether the argument of `run` is a request in words. Throws for one that could as well be a mistyped name. */
export function isSentence(given: string, cwd: string): boolean {
  const path = resolve(cwd, given);
  if (existsSync(path)) return false;
  const text = given.trim();
  const words = text.split(/\s+/);
  if (words.length < 2 && !new RegExp(UNSPACED, "u").test(text)) return false;
  if (text.length > DRAFT_LIMITS.sentence)
    throw new TowlineError(
      "usage",
      `A request has up to ${grouped(DRAFT_LIMITS.sentence)} characters. Put a longer one in a .txt file, and run that.`,
    );
  if (/[.!?。！？]$/.test(text) || text.includes("\n")) return true;
  if (/^(\.{0,2}|~)\//.test(text)) return false;
  const similar = similarFile(path, KNOWN);
  const endsInOwnFile = words.length > 2 && existsSync(resolve(cwd, words.at(-1) ?? ""));
  const looksLikePath = words[0]?.includes("/") || (KNOWN.includes(extensionOf(text)) && !endsInOwnFile);
  if (!similar && !looksLikePath) return true;
  const hint = similar ? ` Did you mean "${oneLine(similar, 120)}"?` : "";
  throw new TowlineError(
    "usage",
    `There is no file "${oneLine(text, 120)}".${hint} If this is a request for a lead to plan, end it with a full stop.`,
    similar ? null : `towline run ${shellWord(`${text}.`)}`,
  );
}

export function isProse(path: string): boolean {
  return PROSE.includes(extensionOf(path));
}

export function isMarkdown(path: string): boolean {
  return MARKDOWN.includes(extensionOf(path));
}

/** A document's text, for a lead. */
export function readDocument(path: string, cwd: string, limit = DRAFT_LIMITS.document): string {
  const faults = new Faults(cwd);
  const file = faults.in(path);
  const text = file.attempt(() => {
    const source = readSource(path);
    if (!source) throw missingFile(path);
    const whole = decode(source.bytes, file).trim();
    if (whole === "") throw new Refusal(WHOLE_FILE, "this file is empty.", "Write what you want done in it.");
    if (whole.length <= limit) return whole;
    const message = `this document has more than ${grouped(limit)} characters.`;
    throw new Refusal(WHOLE_FILE, message, "Split it, or commit it and name it in a sentence.");
  });
  if (text === undefined) throw faults.toError("bad_plan");
  return text;
}
