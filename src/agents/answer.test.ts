import { expect, test } from "vitest";
import { answerInMessage, answerInOutput } from "./answer.ts";

const ANSWER = { summary: "Has ``` in it" };
const TEXT = JSON.stringify(ANSWER, null, 2);
const FENCE = `\`\`\`json\n${TEXT}\n\`\`\``;

test("a message is the document, bare or in one fence", () => {
  for (const message of [TEXT, `\n${FENCE}\n`]) expect(answerInMessage(message)).toEqual(ANSWER);
  for (const message of ["", "Approved.", `The diff holds:\n${FENCE}`, `${FENCE}\n${FENCE}`])
    expect(answerInMessage(message)).toBeUndefined();
});

test("a program's answer is all of its output, or the last line", () => {
  const line = JSON.stringify(ANSWER);
  for (const output of [TEXT, `Reading…\r\n${line}\r\n\n`]) expect(answerInOutput(output)).toEqual(ANSWER);
  for (const output of ["", `${line}\nCrashed.`, `Reading…\n${TEXT}`]) expect(answerInOutput(output)).toBeUndefined();
});
