import { resolvePath } from "../paths.ts";
import type { Invocation } from "./tools.ts";

/** Flags that make a tool look at less, or forgive more. */
const LAX =
  /^--?(?:pass-?with-?no-?tests|if-present|exit-zero|no-?check|no-strict\S*|no-error-on-unmatched\S*|no-verify|ignore(?!-scripts)\S*|exclude\S*|extend-(?:ignore|exclude)|deselect|disable(?!-warnings|-pip)\S*|allow-\S*(?:untyped|empty)\S*|skip(?!LibCheck)\S*|test-(?:name-pattern|skip-pattern|only|shard)|test(?:Name|Path|PathIgnore)Patterns?|grep|fgrep|invert|only\S*|changed\S*|shard|last-failed|lf|co|collect-only|list(?:Tests)?|dry-run|no-run|no-cov|help|version|dangerouslyIgnore\S*|update(?:Snapshot)?|test-update-snapshots|snapshot-update|suppress-\S*)$/i;
const LAX_FOR: [tool: RegExp, flags: RegExp][] = [
  [/^(?:pytest|unittest)$/, /^-(?:k|m|p)$/],
  [/^(?:jest|vitest|mocha|ava|playwright)$/, /^(?:-[tgfuom]|--match|--project)$/],
  [/^go test$/, /^-(?:test\.)?(?:run|short|exec|c|n)$/],
  [/^cargo (?:test|nextest)$/, /^(?:--(?:lib|bins?|doc|test|exact|package|examples)|-[pE])$/],
  [/^cargo clippy$/, /^(?:-A|--allow|--cap-lints)$/],
  [/^eslint$/, /^--(?:quiet|rule|no-eslintrc|no-config-lookup)$/],
];
/** Flags that a check is weaker without. */
const STRICT =
  /^--?(?:strict\S*|noImplicit\S*|noUnused\S*|max-warnings|error-on-warnings|deny|D|Dwarnings|Werror|race|workspace|all|all-targets|all-features|check|check-coverage|doctest-modules|forbid-only|\S*fail-under\S*|(?:test-coverage-)?(?:lines|branches|functions|statements))$/;
const TAKES_VALUE =
  /^(?:-[cnrpkmtgfDAWEjso]|--(?:config|require|import|loader|reporter|test-reporter\S*|project|rootdir|cov|cov-report|junitxml|timeout|features|target|ext|format|max-warnings|\S*fail-under\S*|lines|branches|functions|statements|ignore\S*|exclude|deselect|skip|grep|test|package|manifest-path|test-threads|color|tb|maxfail|maxWorkers|durations|jobs|environment|env|profile)|-(?:run|skip|tags|timeout|count|coverprofile|covermode|parallel))$/;
const SUBCOMMAND = /^(?:run|check|lint|ci|test|discover|report)$/;
/** What tools leave behind, or what holds no code of the project's. */
const NOT_SOURCE =
  /(?:^|[/>*^(])(?:dist|build|out|coverage|htmlcov|node_modules|target|vendor|third_party|\.?venv|__pycache__|generated|gen|fixtures?|testdata|docs?|tmp|\.[a-z]\w{2,}(?<!\.test|\.spec)|package-lock\.json)(?:[/$)]|$)/;

export const isNotSource = (pattern: string): boolean => NOT_SOURCE.test(pattern.slice(0, 300).replace(/\*\.\w+/, ""));

interface Arguments {
  flags: { name: string; value: string }[];
  operands: string[];
}

function argumentsOf(tool: string, args: readonly string[]): Arguments {
  const found: Arguments = { flags: [], operands: [] };
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    const [name = "", ...value] = word.split("=");
    const next = args[at + 1] ?? "-";
    // After a flag that is not known, a plain word is more likely its value than a filter.
    const isPlainValue =
      /^--./.test(name) && /^[\w-]+$/.test(next) && !/^(?:src|lib|tests?)$/.test(next) && !tool.startsWith("cargo");
    const takesNext =
      value.length === 0 &&
      !next.startsWith("-") &&
      (isPlainValue || TAKES_VALUE.test(name) || /^(?:true|false|\d+)$/.test(next));
    if (word.startsWith("-")) found.flags.push({ name, value: takesNext ? (args[++at] ?? "") : value.join("=") });
    else if (!SUBCOMMAND.test(word) || (word === "test" && at > 0)) found.operands.push(word);
  }
  return found;
}

/** How `after` asks less of a tool than `before`, with the words that a contract could use for it. */
export function laxerFlags(tool: string, before: string[], after: string[]): { what: string; values: string[] }[] {
  const [old, now] = [argumentsOf(tool, before).flags, argumentsOf(tool, after).flags];
  const own = LAX_FOR.find(([name]) => name.test(tool))?.[1];
  const added = now
    .filter(({ name, value }) => !old.some((flag) => flag.name === name && flag.value === value))
    .filter(({ name, value }) => LAX.test(name) || own?.test(name) || (STRICT.test(name) && value === "false"))
    .filter(({ name, value }) => !isNotSource(value) && !(tool === "pytest" && name === "-p" && value !== "no:python"))
    .map(({ name, value }) => ({ what: `is now given ${name}`, values: [name, value] }));
  const dropped = old
    .filter(({ name }) => STRICT.test(name))
    .flatMap(({ name, value }) => {
      const kept = now.find(
        (flag) => flag.name === name || (/^--(?:all|workspace)$/.test(name) && flag.name === "--workspace"),
      );
      const values = [name, ...(/under|lines|branches|functions|statements/.test(name) ? ["coverage"] : [])];
      if (!kept) return [{ what: `is no longer given ${name}`, values }];
      const change = (Number(kept.value) - Number(value)) * (name.includes("max") ? 1 : -1);
      return change > 0 ? [{ what: `has its ${name} eased from ${value} to ${kept.value}`, values }] : [];
    });
  return [...added, ...dropped];
}

/** The paths or name filters that a tool is given. With none, it looks at everything. */
export function targetsOf({ tool, args, folder }: Invocation & { folder: string }): string[] {
  const { operands } = argumentsOf(tool, args);
  const paths = operands.filter((word) => !word.includes("$")).map((word) => word.replace(/\/?\.\.\.$/, "/**"));
  const all = paths.length > 0 ? paths : [tool.startsWith("go ") ? "*.go" : ""];
  return all.map((path) =>
    resolvePath(folder, tool.startsWith("go ") && path === "." ? "*.go" : path).replace(/(?:^|\/)\*\*$/, ""),
  );
}
