import type { Language } from "../paths.ts";

/** Both are as long as the text, so that one offset serves all three. */
export interface Masked {
  /** Comments are blank. */
  plain: string;
  /** Comments are blank, and each string, character or regular expression is blank between two `"`. */
  code: string;
}

const OPENERS: Record<Language, RegExp> = {
  javascript: /\/[/*]?|["'`]/g,
  python: /#|(?:\b[rRbBfFuU]{1,2})?(?:"""|'''|["'])/g,
  go: /\/[/*]|["'`]/g,
  // A quote that does not close one character starts a lifetime.
  rust: /\/[/*]|\bb?r#{0,16}"|"|'(?=\\|[^'\n]')/gu,
};
const BEFORE_REGEX = /(?:^|[(,=:[!&|?{;+*%~^-]|=>|\b(?:return|typeof|case|of|in|await))\s*$/;
const BEFORE_STRING = /(?:^|\W|\b(?:return|typeof|case|from|import|of|in|else))$/;

/** Sets comments and strings apart, in one pass. It parses nothing, so broken code does no harm. */
export function mask(text: string, language: Language): Masked {
  const opener = new RegExp(OPENERS[language]);
  const plain: string[] = [];
  const code: string[] = [];
  let done = 0;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const [token] = match;
    const start = match.index;
    const isComment = token === "#" || token === "//" || token === "/*";
    const end = isComment ? commentEnd(text, start, token, language) : literalEnd(text, start, token, language);
    if (end === undefined) continue;
    const between = text.slice(done, start);
    const length = end - start;
    plain.push(between, isComment ? " ".repeat(length) : text.slice(start, end));
    code.push(between, isComment || length < 2 ? " ".repeat(length) : `"${" ".repeat(length - 2)}"`);
    done = opener.lastIndex = end;
  }
  return { plain: plain.join("") + text.slice(done), code: code.join("") + text.slice(done) };
}

function after(text: string, closer: string, from: number): number {
  const at = text.indexOf(closer, from);
  return at < 0 ? text.length : at + closer.length;
}

function commentEnd(text: string, start: number, token: string, language: Language): number {
  if (token !== "/*") {
    const end = text.indexOf("\n", start);
    return end < 0 ? text.length : end;
  }
  if (language !== "rust") return after(text, "*/", start + 2);
  const edges = /\/\*|\*\//g;
  edges.lastIndex = start + 2;
  for (let depth = 1, edge = edges.exec(text); edge; edge = edges.exec(text)) {
    depth += edge[0] === "/*" ? 1 : -1;
    if (depth === 0) return edges.lastIndex;
  }
  return text.length;
}

/** Undefined for a division, and for an apostrophe in JSX text. */
function literalEnd(text: string, start: number, token: string, language: Language): number | undefined {
  const from = start + token.length;
  if (language === "javascript") {
    if (token === "`") return templateEnd(text, from);
    const before = text.slice(Math.max(0, start - 40), start);
    if (token === "/") return BEFORE_REGEX.test(before) ? regexEnd(text, from) : undefined;
    if (token === "'" && !BEFORE_STRING.test(before)) return undefined;
  }
  if (token === "`") return after(text, "`", from);
  if (language === "rust" && token.includes("r")) return after(text, `"${token.replace(/[br"]/g, "")}`, from);
  const quote = token.replace(/^\w+/, "");
  const spansLines = quote.length === 3 || (language === "rust" && quote === '"');
  for (let at = from; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text.startsWith(quote, at)) return at + quote.length;
    else if (text[at] === "\n" && !spansLines) return at;
  }
  return text.length;
}

function regexEnd(text: string, from: number): number {
  let inClass = false;
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === "\n") return at;
    else if (char === "[" || char === "]") inClass = char === "[";
    else if (char === "/" && !inClass) return at + 1;
  }
  return text.length;
}

function templateEnd(text: string, from: number): number {
  const open = ["`"];
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    const inText = open.at(-1) === "`";
    if (char === "\\") at++;
    else if (char === (inText ? "`" : "}")) open.pop();
    else if (inText ? char === "{" && text[at - 1] === "$" : char === "{" || char === "`") open.push(char ?? "");
    if (open.length === 0) return at + 1;
  }
  return text.length;
}
