import { quote, Refusal } from "../faults.ts";
import { MAX_DEPTH, MAX_TASKS, tooDeep, tooLong, tooManyTasks } from "../limits.ts";
import { type Entry, foldKey, type Scalar, type Value } from "../tree.ts";

const BLANK = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const LITERAL = /true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const STRING_STOP = /["\n]|\\./g;

/**
 * `JSON.parse` loses positions, duplicate keys and the spelling of numbers. Comments and trailing commas, which
 * editors allow, are accepted.
 */
export function parseJson(text: string): Value {
  return new JsonParser(text).document();
}

class JsonParser {
  private at = 0;

  constructor(private readonly text: string) {}

  document(): Value {
    if (this.peek() === "") return { kind: "empty", at: 0, text: "" };
    const value = this.value(0, "");
    if (this.peek() !== "") throw this.unexpected("the end of the file", "Keep one JSON document in a file.");
    return value;
  }

  private value(depth: number, key: string): Value {
    const first = this.peek();
    const at = this.at;
    if (depth > MAX_DEPTH) throw tooDeep(at);
    if (first === '"') return this.string();
    if (first === "{") return { kind: "mapping", at, entries: this.series("}", key, () => this.entry(depth + 1)) };
    if (first === "[") return { kind: "list", at, items: this.series("]", key, () => this.value(depth + 1, "")) };
    const text = this.take(LITERAL);
    if (text === undefined) throw this.unexpected("a value", "Put text in double quotes.");
    return { kind: text === "null" ? "empty" : "text", at, text };
  }

  private series<T>(close: string, key: string, read: () => T): T[] {
    const start = this.at++;
    const members: T[] = [];
    while (this.peek() !== close) {
      if (this.peek() === "") throw new Refusal(start, "this is never closed.", `Add the missing "${close}".`);
      if (members.length === MAX_TASKS) throw foldKey(key) === "tasks" ? tooManyTasks(this.at) : tooLong(this.at);
      members.push(read());
      const next = this.peek();
      if (next === ",") this.at++;
      else if (next !== close && next !== "") {
        throw this.unexpected(`"," or "${close}"`, 'Add the missing comma, or write a quote inside text as \\".');
      }
    }
    this.at++;
    return members;
  }

  private entry(depth: number): Entry {
    if (this.peek() !== '"') throw this.unexpected("a key", "Put the key in double quotes.");
    const { text: key, at } = this.string();
    if (this.peek() !== ":") throw this.unexpected('":"', "Put a colon between the key and its value.");
    this.at++;
    return { key, at, value: this.value(depth, key) };
  }

  private string(): Scalar {
    const at = this.at;
    STRING_STOP.lastIndex = at + 1;
    let stop = STRING_STOP.exec(this.text);
    while (stop?.[0].startsWith("\\")) stop = STRING_STOP.exec(this.text);
    if (stop?.[0] !== '"') {
      throw new Refusal(at, "this text has no closing quote.", "Close it on this line, and write a line break as \\n.");
    }
    this.at = STRING_STOP.lastIndex;
    try {
      return { kind: "text", at, text: JSON.parse(this.text.slice(at, this.at)) };
    } catch {
      const suggestion = "Write a backslash as \\\\ and a tab as \\t.";
      throw new Refusal(at, "this text has an escape or a character that JSON does not allow.", suggestion);
    }
  }

  /** The next character that counts, or nothing at the end. */
  private peek(): string {
    while (this.take(BLANK) !== undefined);
    return this.text.charAt(this.at);
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text)?.[0];
    this.at += match?.length ?? 0;
    return match;
  }

  private unexpected(expected: string, suggestion: string): Refusal {
    const word = /^\S+/.exec(this.text.slice(this.at, this.at + 20))?.[0];
    const found = word === undefined ? "the file ends" : `found ${quote(word)}`;
    return new Refusal(this.at, `expected ${expected}, but ${found}.`, suggestion);
  }
}
