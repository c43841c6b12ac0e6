const SECRET_NAME =
  /SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|(?<!^GO)PRIVATE|(^|_)(API_?)?KEY(_|$)|_(PASS|AUTH|DSN)$/i;
/** Shorter values turn up in ordinary text. */
const SHORTEST_SECRET = 6;
const MARK = "[redacted]";

/** Within one line, or a name with no value would take the next line for its own. */
const ASSIGNMENT = /^[ \t\ufeff]*(?:export +)?["']?([\w.:/@-]+)["']?[ \t]*[=:][ \t]*(?:"(.*?)"|'(.*?)'|(\S+))/gm;

const KNOWN_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s+(?:Proc-Type|DEK-Info): \S+)*[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?/,
    /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|sk-(?:ant|proj)-|[sr]k_live_|xox[abprs]-)[\w-]{20,}/,
    /\bsk-[A-Za-z0-9]{32,}/,
    /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/,
    /(?<=:\/\/[^\s/:@]{0,64}:)[^\s/@]{1,256}(?=@)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

/** The values of the variables whose names say that they are secret. */
export function secretsOf(variables: Record<string, string | undefined>): string[] {
  return Object.entries(variables).flatMap(([name, value]) =>
    value && value.length >= SHORTEST_SECRET && SECRET_NAME.test(name) ? [value] : [],
  );
}

/** Likewise for a file such as `.env`. */
export function secretsInFile(text: string): string[] {
  const assignments = text.matchAll(ASSIGNMENT);
  return [...assignments].flatMap(([, name = "", ...values]) => secretsOf({ [name]: values.find(Boolean) }));
}

export function redact(text: string, secrets: readonly string[]): string {
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, MARK), text).replace(KNOWN_SHAPES, MARK);
}
