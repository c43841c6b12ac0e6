import { expect, test } from "vitest";
import { conflict, contractOf, noise } from "./fixtures/case.ts";
import { inspect } from "./fixtures/inspect.ts";
import { inspectChange } from "./inspect.ts";

const TOKEN = ["ghp", noise(36)].join("_");

test.each([
  [[], "any/where", true],
  [["src"], "src/.env.example", true],
  [["./src/"], "src/a/b.ts", true],
  [["src"], "src2/a.ts", false],
  [["src/**/*.{ts,tsx}"], "src/.hidden/a.tsx", true],
  [["*.md"], "docs/a.md", false],
  [["packages/*"], "packages/a/src/b.ts", true],
  [["app/(shop)/[id]/**"], "app/(shop)/[id]/page.tsx", true],
  [["src", "!src/generated"], "src/generated/a.ts", false],
  [["package.json"], "package-lock.json", false],
])("the scope %j holds %s: %s", async (scope, path, isInside) => {
  expect((await inspect({}, { [path]: "" }, { scope })).length === 0).toBe(isInside);
});

test("both ends of a rename count, and a lock file follows its manifest", async () => {
  const after = { "a.txt": null, "src/a.txt": "a", "package.json": "{}", "package-lock.json": "{}" };
  expect(await inspect({ "a.txt": "a" }, after, { scope: ["src", "package.json"] })).toEqual([
    "scope: deleted outside the scope (src and package.json)",
  ]);
});

test("findings are bounded, and the cut is marked", async () => {
  const after = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`f${index}`, ""]));
  const findings = await inspect({}, after, { scope: ["src"] });
  expect([findings.length, findings.at(-1)]).toEqual([11, expect.stringContaining("490 more")]);
});

test.each([
  ["src/a.js", conflict("a()", "b()"), true],
  ["src/merge.js", `// Merges.\n${conflict("a()", "b()")}`, true],
  ["src/a.js", `a();\n${">".repeat(7)} topic\n`, true],
  ["README.md", `\`\`\`\n${conflict("a", "b")}\`\`\`\n`, true],
  ["README.rst", "Heading\n=======\n", false],
  ["banner.txt", `${"<".repeat(30)}\n`, false],
  ["test/conflicts.test.js", `const text = \`\n${conflict("a", "b")}\`;\n`, false],
])("%s with %j has markers: %s", async (path, text, isFound) => {
  expect(await inspect({}, { [path]: text })).toHaveLength(Number(isFound));
});

test.each([
  ["test/a.js", `"${TOKEN}"`, true],
  ["a.py", `KEY = "${["AKIA", noise(16, "Q7WE4RT2ZU")].join("")}"`, true],
  ["a.go", `const dbPassword = "${noise(24)}"`, true],
  ["a.yml", `url: postgres://app:${noise(14)}@db.acme.io/app`, true],
  ["a.js", `"${["ghp", "x".repeat(36)].join("_")}"`, false],
  ["a.js", 'const token = "application/x-www-form-v2"; const secret = readSecretFromVault2024;', false],
  ["a.js", `const header = "${["-----BEGIN PRIVATE", "KEY-----"].join(" ")}";`, false],
  ["package-lock.json", `"js-tokens": "4.0.0", "integrity": "sha512-${noise(86)}=="`, false],
])("secret %# in %s", async (path, text, isFound) => {
  expect(await inspect({}, { [path]: text })).toHaveLength(Number(isFound));
});

test("what only moved is not this change's", async () => {
  const text = `${TOKEN}\n${conflict("a", "b")}`;
  expect(await inspect({ old: text }, { old: null, new: text })).toEqual([]);
});

test("a message never holds a secret", async () => {
  const findings = await inspect(
    { "a.test.js": `test("${TOKEN}", () => f(1));` },
    { "a.test.js": null, b: `x${TOKEN}` },
  );
  expect(findings).toEqual([expect.not.stringContaining(noise(36))]);
});

test("a test or a setting that is too big to read does not pass, and an asset does", async () => {
  const files = ["a.test.js", "package.json", "package-lock.json", "vendor.js"].map((path) => ({
    path,
    status: "modified" as const,
  }));
  const findings = await inspectChange(
    {
      files,
      drafts: async () => {},
      async read(paths, visit) {
        for (const path of paths) visit({ path, parent: "", head: "", cut: true });
      },
    },
    contractOf({ checks: ["npm test"] }),
  );
  expect(findings.map(({ path }) => path)).toEqual(["a.test.js", "package.json"]);
});
