import { parsed, type Reader } from "../values.ts";
import { parseDuration } from "./duration.ts";

export const readRetention: Reader<number | null> = parsed(
  "a time above zero, or forever",
  (text) => (/^for ?ever$/i.test(text) ? null : parseDuration(text, Number.MAX_SAFE_INTEGER)),
  () => "Write it as 12h, 30d or forever.",
);

/** In bytes. A number needs its unit, since one that was meant as gigabytes would turn the limit off. */
export function parseSize(text: string): number | undefined {
  if (text === "0") return 0;
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?) *([kmgtp])(?:(i)?b)?$/.exec(text.toLowerCase()) ?? [];
  return amount ? Math.round(Number(amount) * (binary ? 1024 : 1000) ** ("kmgtp".indexOf(prefix) + 1)) : undefined;
}

export const readSize: Reader<number> = parsed("a size", parseSize, () => "Write it as 500MB, 2GB or 0.");
