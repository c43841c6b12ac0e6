/** A part of a transcript. `start` is the index of its first line. */
export type Block = { start: number; text: string } & (
  | { kind: "prose" | "notice" }
  | { kind: "call"; tool: string; output: string[]; failure: string | null }
);

/** A tool's name has few words, which tells a call from a quotation in prose. */
const CALL = /^> (?:([^\s:]+(?: [^\s:]+){0,3}): (.*)|([\w.-]+))$/s;
/** Inside a command or a code fence, only what is much like a tool's name begins a call. */
const SURE_CALL = /^> (?:[A-Z][a-z]\w*|mcp__\S+|\w+\.\w+): /;
const FAILURE = /^\((failed|declined|denied|interrupted|cancelled|exit -?\d+)\)$/;
const FENCE = /^\s*(```|~~~)/;
/** A block is drawn whole, so a long one is parted. */
const LONGEST_BLOCK = 200;

/**
 * Brings `blocks` up to date with lines that have been added to. The last two are read again, since the line that
 * began the last may have been a part of one.
 */
export function extendBlocks(blocks: Block[], lines: readonly string[]): Block[] {
  const from = blocks.splice(-2)[0]?.start ?? 0;
  let last: Block | undefined;
  let isFenced = false;
  for (let start = from; start < lines.length; start++) {
    const line = lines[start] ?? "";
    const isSure = SURE_CALL.test(line);
    if (last?.kind === "call" && line.startsWith("  ")) {
      const failure = FAILURE.exec(line.slice(2))?.[1];
      if (failure) last.failure = failure;
      else last.output.push(line.slice(2));
      continue;
    }
    if (last?.kind === "call" && !last.failure && last.output.length === 0 && /^>( |$)/.test(line) && !isSure) {
      last.text += `\n${line.slice(2)}`;
      continue;
    }
    const call = isFenced && !isSure ? null : CALL.exec(line);
    if (call) {
      last = { kind: "call", start, tool: call[1] ?? call[3] ?? "", text: call[2] ?? "", output: [], failure: null };
      isFenced = false;
    } else if (!isFenced && line.startsWith("! ")) {
      last = { kind: "notice", start, text: line.slice(2) };
    } else {
      const goesOn = last?.kind === "prose" && start - last.start < LONGEST_BLOCK * (isFenced ? 10 : 1);
      if (FENCE.test(line)) isFenced = !isFenced;
      if (last && goesOn) {
        last.text += `\n${line}`;
        continue;
      }
      last = { kind: "prose", start, text: line };
    }
    blocks.push(last);
  }
  return blocks;
}

export function textOf(block: Block): string {
  return block.kind === "call"
    ? [`${block.tool}: ${block.text}`, ...block.output, block.failure].join("\n")
    : block.text;
}
