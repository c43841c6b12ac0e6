import { nameOf } from "../paths.ts";

/** Tools of one family can stand in for each other. */
export type Family = "test" | "lint" | "types" | "format" | "coverage" | "other";

export interface Invocation {
  tool: string;
  family: Family;
  args: string[];
}

const FAMILIES: [Family, RegExp][] = [
  [
    "test",
    /^(?:node --test|jest|vitest|mocha|ava|tape?|playwright|react-scripts|(?:bun|deno|go|cargo) test|pytest|unittest|nox|gotestsum|cargo nextest)$/,
  ],
  ["lint", /^(?:eslint|biome|oxlint|standard|xo|ruff|flake8|pylint|go vet|staticcheck|golangci-lint|cargo clippy)$/],
  ["types", /^(?:(?:vue-)?tsc|tsgo|mypy|pyright|ty|(?:go|cargo) build|cargo check)$/],
  ["format", /^(?:prettier|black|isort|gofmt|cargo fmt|ruff format)$/],
  ["coverage", /^(?:c8|nyc|coverage|cargo (?:llvm-cov|tarpaulin))$/],
];
/** Programs that only start the one named after them. */
const WRAPPER =
  /^(?:(?:npx|bunx|uvx|cross-env|nice|xvfb-run)|(?:npm|pnpm|yarn) (?:exec|dlx)|(?:uv|poetry|pdm|pipenv|hatch) run|timeout \S+|python[\d.]*(?: -[A-Za-ln-z]\w*)* -m|coverage run(?: --\S+)* -m) /;
const SETS_FLAGS = /^(?:PYTEST_ADDOPTS|GOFLAGS|NODE_OPTIONS|RUSTFLAGS)=(.*)/;
/** These check nothing. */
const INERT =
  /^(?:echo|printf|true|:|cd|pushd|popd|set|export|unset|local|readonly|exit|return|trap|mkdir|rm|rimraf|cp|mv|ln|touch|cat|tee|tail|head|sleep|wait|shift|for|case|fi|done|esac|then|do|else|function|chmod|ls|pwd|date|kill|pip3?|[{}]|)$|[=)]/;

export const isInert = (tool: string): boolean => INERT.test(tool);
const familyOf = (tool: string): Family => FAMILIES.find(([, names]) => names.test(tool))?.[0] ?? "other";

/** The flags that a variable such as `PYTEST_ADDOPTS=-x` gives to a tool. */
export const flagsIn = (assignment: string): string[] => SETS_FLAGS.exec(assignment)?.[1]?.match(/\S+/g) ?? [];

/** What a command really runs, behind `npx`, `uv run`, variables and redirections. */
export function invocationOf(command: readonly string[]): Invocation {
  const isRedirection = (word = ""): boolean => /^(?:\d?[<>]|&>)/.test(word);
  const isBare = (word = ""): boolean => isRedirection(word) && /[<>]$/.test(word);
  let words = command.filter((word, at) => !isRedirection(word) && !isBare(command[at - 1]));
  const flags: string[] = [];
  for (let rounds = 0; rounds < 12; rounds++) {
    const [first = "", ...rest] = words;
    const wrapper = WRAPPER.exec([nameOf(first), ...rest.slice(0, 6)].join(" "))?.[0];
    if (/^\w+=/.test(first) && rest.length > 0) {
      flags.push(...flagsIn(first));
      words = rest;
    } else if (wrapper) {
      words = words.slice(wrapper.split(" ").length - 1);
      while (words[0]?.startsWith("-"))
        words = words.slice(/^(?:--with|--extra|--group|-p|--package)$/.test(words[0]) ? 2 : 1);
    } else break;
  }
  const [program = "", ...args] = words;
  const name = nameOf(program).replace(/^py\.test$/, "pytest");
  const named = (tool: string, rest: string[]): Invocation => ({
    tool,
    family: familyOf(tool),
    args: [...flags, ...rest],
  });
  if (/^(?:node|tsx)$/.test(name) && args.includes("--test"))
    return named(
      "node --test",
      args.filter((arg) => arg !== "--test"),
    );
  const [subcommand = "", ...rest] = args.filter((arg) => !arg.startsWith("+"));
  const isPair = /^(?:go|cargo)$/.test(name) || familyOf(`${name} ${subcommand}`) !== "other";
  if (isPair) return named(`${name} ${subcommand}`, rest);
  return named(familyOf(name) === "other" && program.includes("/") && !program.startsWith("/") ? program : name, args);
}
