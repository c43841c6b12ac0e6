import fc from "fast-check";
import { expect, test } from "vitest";
import { splitCommands } from "./command-line.ts";
import { shellWord } from "./text.ts";

test("it reads back whatever was quoted", () => {
  const word = fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.constantFrom("&&", "'", "a && b"));
  const commands = fc.array(fc.array(word, { minLength: 1 }), { minLength: 1 });
  fc.assert(
    fc.property(commands, (all) => {
      expect(splitCommands(all.map((words) => words.map(shellWord).join(" ")).join(" && "))).toEqual(all);
    }),
    { seed: 8, numRuns: 300 },
  );
});

test.each([
  "",
  "a &&",
  "&& a",
  "a; b",
  "a | b",
  "a > b",
  "a $HOME",
  'a "$HOME"',
  "a `b`",
  "a *",
  "a ~",
  "a 'b",
  "a\nb",
  "a & b",
])("%j is not guessed at", (line) => expect(splitCommands(line)).toBeUndefined());
