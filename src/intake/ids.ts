import { createHash } from "node:crypto";
import { quote, type Report } from "./faults.ts";
import type { Value } from "./tree.ts";
import { readText } from "./values.ts";

const MAX_ID_BYTES = 100;
const MAX_SLUG_LENGTH = 60;

/** Why `id` cannot name a folder and a branch, if it cannot. */
export function idProblem(id: string): string | undefined {
  if (id === "") return "is empty";
  if (Buffer.byteLength(id) > MAX_ID_BYTES) return `is longer than ${MAX_ID_BYTES} bytes`;
  if (/[^\p{L}\p{M}\p{N}_.-]|\p{Default_Ignorable_Code_Point}/u.test(id)) {
    return 'may only have letters, digits, "_", "." and "-"';
  }
  if (!/^[\p{L}\p{N}_]/u.test(id)) return 'must start with a letter, a digit or "_"';
  if (id.includes("..")) return 'must not have ".." in it';
  if (/\.(lock)?$/i.test(id)) return 'must not end in "." or ".lock"';
  return undefined;
}

/** An unsafe id is reported and still returned, so that the needs which name it are not faults too. */
export function readId(value: Value, key: string, report: Report): string | undefined {
  const id = readText(value, key, report);
  if (id === undefined) return undefined;
  const problem = idProblem(id);
  if (problem) {
    report(
      value.at,
      `the id ${quote(id)} ${problem}.`,
      () => `It names a branch and a folder. Try ${quote(slug(id))}.`,
    );
  }
  return id;
}

/** Equal for two names that a case-insensitive, normalising file system takes for one. */
export function foldName(name: string): string {
  return name.normalize("NFD").toLowerCase().toUpperCase().toLowerCase().normalize("NFC");
}

/** A safe id that depends on nothing but `text`. */
export function slug(text: string): string {
  const plain = text.slice(0, 1000).replace(/['’\p{Default_Ignorable_Code_Point}]/gu, "");
  const words = plain
    .toLowerCase()
    .normalize("NFC")
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  if (!words) return `id-${createHash("sha256").update(text).digest("hex").slice(0, 8)}`;

  const whole = words.join("-");
  let kept = "";
  for (const character of whole) {
    if (kept.length >= MAX_SLUG_LENGTH || Buffer.byteLength(kept + character) > MAX_ID_BYTES) break;
    kept += character;
  }
  const endsAWord = kept === whole || whole[kept.length] === "-";
  return endsAWord ? kept : kept.replace(/-[^-]*$/, "");
}
