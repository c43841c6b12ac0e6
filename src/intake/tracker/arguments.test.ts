import { expect, test } from "vitest";
import { parseIssueArguments } from "./arguments.ts";
import { REPOSITORY, ref } from "./fixtures/forge.ts";

const URL = `${REPOSITORY.htmlUrl}/issues`;

test.each([
  ["120", [120]],
  ["#120", [120]],
  ["Acme/Web#3", ["acme/web#3"]],
  [`${URL}/120/`, [120]],
  [`${URL}/120#issuecomment-77`, [120]],
  [`${URL}/120?labels=a,b,${URL}/7?x=1,8`, [7, 8, 120]],
  [" 12, #11,acme/notes#12 13,", [11, 12, 13]],
])("reads %s", (text, names) => {
  expect(parseIssueArguments(text, REPOSITORY)).toEqual(names.map(ref));
});

test("a forge may be served under a path", () => {
  const repository = { repo: "acme/notes", htmlUrl: "http://forge.test:3000/git/acme/notes" };
  expect(parseIssueArguments("http://forge.test:3000/git/acme/web/issues/3", repository)).toEqual([ref("acme/web#3")]);
  expect(() => parseIssueArguments("http://forge.test:3000/acme/web/issues/3", repository)).toThrow("not an issue");
});

test.each([
  ["", "unquoted #120"],
  ...["0", "-1", "1.5", "12x", "1-9", "web#3", "../..#3", "9".repeat(20)].map((text) => [
    text,
    "does not name an issue",
  ]),
  ["https://other.test/acme/notes/issues/1", "not an issue on this project's forge"],
  ["https://forge.test.other.test/acme/notes/issues/1", "not an issue on this project's forge"],
  [`${URL}/new`, "not an issue"],
  ["https://forge.test/orgs/acme/projects/4", "--board"],
  ["1,".repeat(501), "more than 500"],
])("refuses input %#", (text, message) => {
  expect(() => parseIssueArguments(text, REPOSITORY)).toThrow(message);
});
