import { expect, test } from "vitest";
import { type Block, extendBlocks } from "./transcript.ts";

const TEXT = `I'll test.
> A quotation that someone made
- a list
  that goes on
> Bash: cat <<E
> two
> E
  1 failing
  (exit 2)
> Read: a.ts
> Read: b.ts
  content
! Retrying: 529
\`\`\`
> test
! not a notice
\`\`\`
> TodoWrite`;
const parse = (text: string) => extendBlocks([], text.split("\n"));

test("a transcript is prose, calls and notices", () => {
  expect(parse(TEXT)).toMatchObject([
    { kind: "prose", text: "I'll test.\n> A quotation that someone made\n- a list\n  that goes on" },
    { kind: "call", tool: "Bash", text: "cat <<E\ntwo\nE", output: ["1 failing"], failure: "exit 2" },
    { kind: "call", text: "a.ts", failure: null },
    { kind: "call", text: "b.ts", output: ["content"] },
    { kind: "notice", text: "Retrying: 529" },
    { kind: "prose", text: "```\n> test\n! not a notice\n```" },
    { kind: "call", tool: "TodoWrite" },
  ]);
});

test("a fence that is never closed hides no call", () => {
  expect(parse("```\ncode\n> Bash: ls").at(-1)).toMatchObject({ kind: "call" });
});

test("it reads the same however it arrives", () => {
  for (const step of [1, 2, 7, 30]) {
    const blocks: Block[] = [];
    for (let end = step; end < TEXT.length + step; end += step) extendBlocks(blocks, TEXT.slice(0, end).split("\n"));
    expect(blocks).toEqual(parse(TEXT));
  }
});
