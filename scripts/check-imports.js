// Checks the source against the rules in .dependency-cruiser.cjs.
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { cruise } from "dependency-cruiser";
import config from "../.dependency-cruiser.cjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const ROOTS = ["src", "web/src"];
const sources = ROOTS.flatMap((root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name}`)).filter(
  (path) => /\.tsx?$/.test(path) && !/\.test\.tsx?$|\/fixtures\//.test(path),
);
const { output } = await cruise(
  ROOTS,
  { ...config.options, ruleSet: config, validate: true },
  config.options.enhancedResolveOptions,
);

// Tests may import what they like.
const violations = output.summary.violations.filter(({ from }) => sources.includes(from));
const faults = violations.map(({ from, to, cycle, rule }) => {
  const path = [from, ...(cycle?.map(({ name }) => name) ?? [to])].join(" → ");
  return `${path}\n  ${rule.name}: ${config.forbidden.find(({ name }) => name === rule.name).comment}`;
});

// Beside a TypeScript that it does not support, dependency-cruiser reads nothing and finds no fault.
const read = new Set(output.modules.map(({ source }) => source));
const unread = sources.filter((path) => !read.has(path));
if (unread.length > 0)
  faults.push(`${unread.length} of ${sources.length} source files were not read, such as ${unread[0]}`);

if (faults.length > 0) {
  console.error(faults.join("\n"));
  process.exit(1);
}
console.log(`Checked the imports of ${sources.length} source files.`);
