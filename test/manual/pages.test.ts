import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { kebabCase } from "../../src/core/text.ts";
import { read } from "../../src/intake/fixtures/folder.ts";
import { OPERATIONS, operationIn, wordsAfter } from "../../src/operations/table.ts";
import { blocksOf, CHECKOUT, flatten, nodesOf, PAGES } from "./pages.ts";

const textOf = (node) =>
  flatten(node)
    .map(({ value }) => value ?? "")
    .join("");

/** As GitHub names a heading's anchor. */
const anchorsOf = (page) =>
  nodesOf(page)
    .filter(({ type }) => type === "heading")
    .map((heading) =>
      textOf(heading)
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

/** The words of each command that the page gives or names, with or without `towline` before it. */
function commandsOf(page) {
  const spans = nodesOf(page).flatMap(({ type, value }) => (type === "inlineCode" ? value : []));
  const bare = spans.filter((span) => operationIn(span.split(" ")) && span.includes(" "));
  const full = [...spans, ...blocksOf(page, "sh")].flatMap((text) =>
    [...text.matchAll(/(?:^|[ (])towline ([a-z][^\n#|;&)]*)/gm)].map(([, rest]) => rest),
  );
  return [...bare, ...full].map((line) =>
    line
      .replace(/"[^"]*"/g, "text")
      .trim()
      .split(/\s+/),
  );
}

describe.each(PAGES)("%s", (page) => {
  test("its links lead to a file and a heading", () => {
    const links = nodesOf(page).flatMap(({ url }) => (url && !/^https?:/.test(url) ? url : []));
    const broken = links.filter((link) => {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(CHECKOUT + target) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test("its commands and their flags exist", async () => {
    const faults = [];
    for (const words of commandsOf(page)) {
      const name = operationIn(words);
      const input = name ? (await OPERATIONS[name].load()).input : {};
      const flags = [...Object.keys(input).map(kebabCase), "json", "help"].map((flag) => `--${flag}`);
      const isKnown = name || wordsAfter(words).length > 0;
      if (!isKnown || words.some((word) => word.startsWith("--") && !flags.includes(word)))
        faults.push(words.join(" "));
    }
    expect(faults).toEqual([]);
  });

  test.for(blocksOf(page, "yaml").map((text, index) => [index + 1, parse(text)]))(
    "its YAML example %i is read with no fault",
    async ([, example]) => {
      const files = example.needs
        ? { "plan.yaml": stringify({ tasks: ["schema", { title: "Search", ...example }] }) }
        : example.tasks
          ? { "plan.yaml": stringify(example) }
          : { "plan.yaml": "tasks: [A]", "home/towline.yaml": stringify(example) };
      expect((await read(files)).tasks.length).toBeGreaterThan(0);
    },
  );
});

test("the README lists every page", () => {
  const links = nodesOf("README.md").map(({ url }) => url);
  expect(PAGES.filter((page) => !links.includes(page))).toEqual(["README.md"]);
});
