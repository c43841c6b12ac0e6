const SUBCOMMANDS = ["diff", "log", "show", "status", "blame", "ls-files", "ls-tree", "rev-parse", "merge-base"];

/** Characters and quoted texts in which a shell finds nothing to run, expand or redirect. */
const WORD = /^(?:[\p{L}\p{N}_@%+=:,./^~-]|'[^'\n]*'|"[^"\n$`\\!]*")+$/u;
const WORDS = /(?:[^ '"]|'[^']*'|"[^"]*")+|['"]/g;

/** These write a file or run a program. Git also takes the start of an option's name. */
const ACTING_OPTION = /^--(?:ou|ext|show-sig|help)/;

export const READING_ADVICE = `A reviewer only reads. It may run one plain git command at a time, with no pipe or redirection: ${SUBCOMMANDS.join(", ")}.`;

/** Whether a reviewer with no sandbox may run this. Whatever is not plainly a reading git command is not. */
export function isReadingCommand(command: unknown): boolean {
  if (typeof command !== "string") return false;
  const words = command.trim().match(WORDS) ?? [];
  if (!words.every((word) => WORD.test(word))) return false;
  const [program, ...args] = words.map((word) => word.replace(/['"]/g, ""));
  const [subcommand = "", ...rest] = args[0] === "--no-pager" ? args.slice(1) : args;
  return program === "git" && SUBCOMMANDS.includes(subcommand) && !rest.some((word) => ACTING_OPTION.test(word));
}
