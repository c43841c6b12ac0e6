import { basename } from "node:path";
import { TowlineError } from "../core/errors.ts";
import { kebabCase } from "../core/text.ts";
import { newestPlans } from "../store/plans.ts";
import { tasksOfPlan } from "../store/tasks.ts";
import type { Context } from "./context.ts";
import { choice, type Operation, operation, text, USER_ONLY } from "./operation.ts";
import { type Entry, OPERATIONS, operationIn, wordsAfter } from "./table.ts";

const SHELLS = ["bash", "zsh", "fish"] as const;
const RECENT_PLANS = 30;

/** Each asks Towline what may follow the words so far, so none goes out of date. With no answer, files are offered. */
const SCRIPTS: Record<(typeof SHELLS)[number], string> = {
  bash: `_towline() {
  local current=\${COMP_WORDS[COMP_CWORD]} word
  COMPREPLY=()
  while IFS= read -r word; do
    [[ -n $word && $word == "$current"* && ( $word != -* || $current == -* ) ]] && COMPREPLY+=("$word")
  done < <(towline completion --after="towline \${COMP_WORDS[*]:1:COMP_CWORD-1}" 2>/dev/null)
}
complete -o default -F _towline towline`,
  zsh: `#compdef towline
_towline() {
  local -a found=(\${(f)"$(towline completion --after="towline \${words[2,CURRENT-1]}" 2>/dev/null)"})
  [[ $PREFIX == -* ]] || found=(\${found:#-*})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _towline towline`,
  fish: `complete -c towline -f -a '(towline completion --after=(string join " " -- (commandline -opc)) 2>/dev/null)'
complete -c towline -n '__fish_seen_subcommand_from run' -F`,
};

function idsOf({ store }: Context, field: string | undefined): string[] {
  const isTask = field === "task" || field === "session" || field === "target";
  const plans = field === "plan" || isTask ? newestPlans(store, RECENT_PLANS).map(({ id }) => id) : [];
  const tasks = isTask ? plans.flatMap((plan) => tasksOfPlan(store, plan).map(({ id }) => id)) : [];
  return field === "plan" || field === "target" ? [...plans, ...tasks] : tasks;
}

async function candidates(context: Context, words: string[]): Promise<readonly string[]> {
  const name = operationIn(words);
  if (!name) return wordsAfter(words);
  const entry: Entry = OPERATIONS[name];
  const { input, positionals = [] }: Operation = await entry.load();
  const flags = Object.keys(input).filter((key) => !positionals.includes(key));
  const awaitsValue = flags.find((key) => `--${kebabCase(key)}` === words.at(-1) && input[key]?.type !== "boolean");
  const field = awaitsValue ?? positionals[0];
  const values = input[field ?? ""]?.choices ?? idsOf(context, field);
  return awaitsValue ? values : [...values, ...flags.map((key) => `--${kebabCase(key)}`), "--json", "--help"];
}

export const completion = operation({
  input: {
    shell: choice("Your shell (default: from $SHELL)", SHELLS),
    after: text("Print what may follow these words; the scripts use this"),
  },
  positionals: ["shell"],
  details: "Put the example in ~/.bashrc, or its like in ~/.zshrc. For fish: towline completion fish | source",
  example: 'eval "$(towline completion bash)"',
  roles: USER_ONLY,
  effect: "reads",
  async run({ shell, after }, context): Promise<{ message: string; next: null }> {
    if (after)
      return { message: (await candidates(context, after.trim().split(/\s+/).slice(1))).join("\n"), next: null };
    const chosen = shell ?? SHELLS.find((name) => name === basename(context.environment().SHELL ?? ""));
    if (!chosen) throw new TowlineError("usage", `Say which shell: ${SHELLS.join(", ")}.`, "towline completion bash");
    return { message: SCRIPTS[chosen], next: null };
  },
});
