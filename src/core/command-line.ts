const PART = /[\p{L}\p{N}_@%+=:,./-]|'[^']*'|\\'|"[^"$`\\]*"/gu;
const TOKEN = new RegExp(` *(?:(&&)|((?:${PART.source})+)(?= |$))`, "guy");

function unquoted(part: string): string {
  if (part === "\\'") return "'";
  return /^['"]/.test(part) ? part.slice(1, -1) : part;
}

/**
 * The words of each command in `a b && c d`, as `shellWord` quotes them. Undefined for anything that a shell would
 * expand or redirect, so no guess is ever run.
 */
export function splitCommands(line: string): string[][] | undefined {
  const commands: string[][] = [[]];
  let length = 0;
  for (const [whole, and, word = ""] of line.matchAll(TOKEN)) {
    length += whole.length;
    if (and) commands.push([]);
    else commands.at(-1)?.push(word.replace(PART, unquoted));
  }
  return length === line.length && commands.every((words) => words.length > 0) ? commands : undefined;
}
