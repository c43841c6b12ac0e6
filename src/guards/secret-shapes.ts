import { isProse, isSample, isTestPath, languageOf, nameOf } from "./paths.ts";

export interface Secret {
  what: string;
  value: string;
  offset: number;
}

/** The first group is the random part. Each starts at a word's edge, so that a long word is read only once. */
const TOKENS: [string, RegExp][] = [
  ["an AWS access key", /\b(?:AKIA|ASIA)([0-9A-Z]{16})\b/g],
  ["a GitHub token", /\b(?:gh[pousr]_|github_pat_)(\w{30,255})/g],
  ["a GitLab token", /\bglpat-([\w-]{20,255})/g],
  ["an npm token", /\bnpm_([A-Za-z0-9]{36})\b/g],
  ["a PyPI token", /\bpypi-AgE([\w-]{50,255})/g],
  ["a model provider's API key", /\bsk-(?:ant|proj|svcacct|or-v1)-([\w-]{24,255})/g],
  ["a model provider's API key", /\b(?:sk-|hf_|gsk_)([A-Za-z0-9]{32,255})/g],
  ["a Stripe live key", /\b[sr]k_live_([A-Za-z0-9]{20,255})/g],
  ["a Slack token", /\bxox[abprs]-(\d[\w-]{19,255})/g],
  ["a Slack webhook", /hooks\.slack\.com\/services\/T\w{6,12}\/B\w{6,12}\/(\w{20,40})/g],
  ["a Google API key", /\bAIza([\w-]{35})/g],
  ["a SendGrid key", /\bSG\.([\w-]{22}\.[\w-]{43})/g],
  ["an Azure storage key", /\bAccountKey=(?!Eby8vdM)([A-Za-z0-9+/]{86})==/g],
];
const KEY_BLOCK = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?([A-Za-z0-9+/]{40,64})/g;
const URL_PASSWORD = /:\/\/[^\s/:@"']{0,64}:([^\s/@"'`]{8,128})@([\w.-]{1,128})/g;
const LOCAL_HOST = /^[^.]*$|^(?:127|0)\.|(?:^|\.)(?:example|test|invalid|local|localhost)(?:\.|$)/i;
const ASSIGNMENT =
  /(?:secret|token|passw(?:or)?d|(?:api|access|private|secret|signing|auth)[_-]?key)["']?(?:: ?&?\w{1,10})?[ \t]{0,8}(?::=|[=:])[ \t]{0,8}(["'`]?)([^\s"'`]{12,200})/gi;
const PLACEHOLDER =
  /example|sample|your|dummy|fake|placeholder|redacted|change[_-]?(?:me|this)|replace|not[_-]?a?[_-]?real|x{6}|0{8}|\*{3}|\.{3}/i;
const COMPUTED = /[<>{}()[\]\\]|^[$%/.]|:\/\//;

/** Only what is plainly a credential: a provider's own format, or random text under a name that says so. */
export function secretsIn(path: string, text: string): Secret[] {
  const found: Secret[] = [];
  const collect = (what: string, pattern: RegExp, pick: (match: RegExpExecArray) => string | undefined): void => {
    for (const match of text.matchAll(pattern)) {
      const value = pick(match);
      if (!value || PLACEHOLDER.test(value) || new Set(value).size < 3) continue;
      if (found.push({ what, value, offset: match.index }) >= 1000) return;
    }
  };
  for (const [what, pattern] of TOKENS) collect(what, pattern, (match) => match[1]);
  // Tests of TLS and signatures need keys of their own.
  if (!isSample(path)) collect("a private key", KEY_BLOCK, (match) => match[1]);
  if (isSample(path) || isTestPath(path) || isProse(path) || /example|sample|template|\.test$/i.test(nameOf(path))) {
    return found;
  }
  collect("a password in a URL", URL_PASSWORD, ([, password = "", host = ""]) =>
    !LOCAL_HOST.test(host) && !COMPUTED.test(password) && /\d/.test(password) && /[a-z]/i.test(password)
      ? password
      : undefined,
  );
  // In a program, what has no quotes is a name.
  const isProgram = languageOf(path) !== undefined;
  collect("a password or key", ASSIGNMENT, ([, quote, value = ""]) =>
    (quote || !isProgram) && looksRandom(value) && !found.some((known) => value.includes(known.value))
      ? value
      : undefined,
  );
  return found;
}

/** Words and names change between small letters, capitals and digits far less often than a generated key. */
function looksRandom(value: string): boolean {
  if (COMPUTED.test(value) || /test|^0x|^pk_/i.test(value) || !/\d/.test(value) || !/[a-z]/i.test(value)) return false;
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return runs.length >= 6 && runs.length / value.length >= 0.3 && new Set(value).size >= 10;
}
