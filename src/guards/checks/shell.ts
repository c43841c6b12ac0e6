/** One simple command of a script. */
export interface Command {
  words: string[];
  /** `binding`: its failure fails the script. `conditional`: it may not run. `ignored`: it fails nothing. */
  force: "binding" | "conditional" | "ignored";
}

/** A higher one asks less. */
export const WEAKNESS: Record<Command["force"], number> = { binding: 0, conditional: 1, ignored: 2 };

interface Piece {
  words: string[];
  /** The operator after it. A line break is `;`. */
  next: string;
}

const TOKEN =
  /#.*|&&|\|\||\d?[<>]&\d?|&>|[;|&\n()]|(?:'[^']*'?|"(?:[^"\\]|\\[\s\S])*"?|\$\([^()]*\)|\\[\s\S]|[^\s;|&()'"\\])+/g;
const KEYWORD = /^(?:if|then|else|elif|while|until|do|!|\{|time|exec|command|env)$/;
const FAILS = /^(?:(?:exit|return)(?: (?!0$)\S+)?$|false$|die\b|fail|abort|\w+=(?!0$))/;
const LONGEST_SCRIPT = 200_000;

/** Reads a POSIX script far enough to say which of its commands can fail it. */
export function commandsOf(script: string, stopsOnError = false): Command[] {
  const pieces = piecesOf(script.slice(0, LONGEST_SCRIPT));
  const commands: Command[] = [];
  let errexit = stopsOnError || /^#!.* -\w*e/.test(script.slice(0, 100));
  let pipefail = false;
  let depth = 0;
  let rest: Command["force"] = "binding";
  for (const [index, { words: all }] of pieces.entries()) {
    const [first = ""] = all;
    const words = all.slice(
      Math.max(
        0,
        all.findIndex((word) => !KEYWORD.test(word)),
      ),
    );
    const text = words.join(" ");
    if (/^(?:fi|esac)$/.test(first)) depth = Math.max(0, depth - 1);
    const previous = pieces[index - 1];
    const afterTest = previous?.next === "&&" && /^(?:\[\[?|test|false|command|which)$/.test(previous.words[0] ?? "");
    const isConditional = depth > 0 || previous?.next === "||" || afterTest;
    if (/^(?:if|case)$/.test(first)) depth++;

    if (words[0] === "set") {
      if (/ -\w*e|-o errexit/.test(text)) errexit = true;
      if (/ \+\w*e|\+o errexit/.test(text)) errexit = false;
      if (text.includes("pipefail")) pipefail = !text.includes("+o pipefail");
    }
    if (/^trap .*exit 0/.test(text)) rest = "ignored";
    const counts = failureCounts(pieces.slice(index, index + 40), errexit, pipefail, pieces.length - index);
    commands.push({ words, force: !counts ? "ignored" : isConditional && rest === "binding" ? "conditional" : rest });
    if (/^exit(?: 0)?$/.test(text) && rest !== "ignored") rest = isConditional ? "conditional" : "ignored";
  }
  return commands;
}

/** Whether the failure of the first piece reaches the script's exit code. `left` counts the pieces to the end. */
function failureCounts(pieces: readonly Piece[], errexit: boolean, pipefail: boolean, left: number): boolean {
  const texts = pieces.map(({ words }) => words.filter((word) => !KEYWORD.test(word)).join(" "));
  const failsSoon = (from: number, count: number): boolean =>
    texts.slice(from, from + count).some((text) => FAILS.test(text));
  if (/^(?:if|elif|while|until)$/.test(pieces[0]?.words[0] ?? "")) return failsSoon(1, 8);
  for (const [at, { next }] of pieces.entries()) {
    if (next === "&") return texts.some((text) => /^wait \S/.test(text));
    if (next === "|" && !pipefail) return texts.some((text) => text.includes("PIPESTATUS"));
    if (next === "||") {
      const isGroup = pieces[at + 1]?.words[0] === "{";
      if (failsSoon(at + 1, isGroup ? 5 : 1)) return true;
      // A second try of the same command still has to pass.
      if (texts[at + 1] !== texts[0]) return false;
    }
    if (next !== ";") continue;
    const isLast =
      left <= pieces.length && texts.slice(at + 1).every((text) => /^(?:fi|done|esac|\}|exit|)$/.test(text));
    return errexit || isLast || (texts[at + 1] ?? "").includes("$?");
  }
  return true;
}

function piecesOf(script: string): Piece[] {
  const pieces: Piece[] = [];
  let words: string[] = [];
  const end = (next: string): void => {
    const last = pieces.at(-1);
    if (words.length > 0) pieces.push({ words, next });
    else if (last && next !== ";") last.next = next;
    words = [];
  };
  for (const [token] of script.replaceAll("\\\n", " ").matchAll(TOKEN)) {
    if (token.startsWith("#") || token === "(" || token === ")") continue;
    if (/^(?:&&|\|\||[;|&\n])$/.test(token)) end(token === "\n" ? ";" : token);
    else if (words.length < 200) words.push(token.slice(0, 2000).replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  end(";");
  // What follows a group's `}` applies to the group's last command.
  for (const [index, { words: own, next }] of pieces.entries()) {
    const previous = pieces[index - 1];
    if (own[0] === "}" && previous && next !== ";") previous.next = next;
  }
  return pieces;
}
