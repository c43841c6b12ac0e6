import fc from "fast-check";

/** What means something to one parser or another. */
const TOKENS = [
  ..." \t\n\r\0\"'`\\[]{}()<>:,#&*!|-_=~?%@/.;+$é語🚢\u00a0\u200b\u2028\ufeff\x1b\ud800",
  ...[
    "- ",
    "> ",
    "  ",
    "\n\n",
    "\n- ",
    "\n  ",
    "\n## ",
    "\n---\n",
    "```",
    "**",
    "- [ ] ",
    "1. ",
    "| ",
    "|-",
    "[a](",
    "![",
    "[^",
  ],
  ...[
    "&a ",
    "*a",
    "<<: *a",
    "!!binary ",
    "? ",
    ": ",
    "|\n",
    "{{",
    "}}",
    "/*",
    "//",
    "\\u",
    "<!--",
    "<details>",
    "<a ",
    "&#",
  ],
  ...[
    "#1",
    "#1, ",
    "#1 -> ",
    " and ",
    "a/b#",
    "https://",
    "Depends on ",
    "after ",
    "needs: ",
    "-->",
    "```mermaid\n",
    "a",
  ],
  ...["__proto__", "constructor", "null", "1e999", "-1", "0", "9", "0.5", "99999999999999999999"],
];

const place = fc.noBias(fc.nat(999_999));
const token = fc.constantFrom(...TOKENS);
/** A long run shows what takes quadratic time or overflows the stack. */
const times = fc.oneof({ arbitrary: fc.constant(1), weight: 8 }, fc.integer({ min: 2, max: 100 }), fc.constant(20_000));

const textEdit = fc.record({
  at: place,
  cut: fc.oneof(fc.constant(0), fc.nat(40)),
  put: fc.oneof({ arbitrary: token, weight: 3 }, fc.constant(""), fc.record({ from: place, length: fc.nat(80) })),
  times,
});

/** One of the samples, with a few pieces cut, added, copied or repeated. `most` is the longest that may come. */
export function mutatedText(samples: readonly string[], most = 65_536) {
  return fc.tuple(fc.constantFrom(...samples), fc.array(textEdit, { maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((text, { at, cut, put, times }) => {
      const start = at % (text.length + 1);
      const piece = typeof put === "string" ? put : text.substr(put.from % (text.length + 1), put.length);
      const room = Math.floor(Math.max(0, most - text.length) / (piece.length || 1));
      return text.slice(0, start) + piece.repeat(Math.min(times, room)) + text.slice(start + cut);
    }, sample),
  );
}

/** The same, in one of the encodings that editors write, and now and then with a byte changed. */
export function mutatedBytes(samples: readonly string[]) {
  const encoding = fc.constantFrom(...(["utf8", "utf8", "utf8", "utf8", "utf16le", "latin1"] as const));
  const flip = fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, fc.tuple(place, fc.nat(255)));
  return fc.tuple(mutatedText(samples), encoding, flip).map(([text, encoding, flip]) => {
    const bytes = Buffer.from(text, encoding);
    if (flip) bytes[flip[0] % bytes.length] = flip[1];
    // One character for each byte, so that a failure prints as text.
    return bytes.toString("latin1");
  });
}

/** As JSON text, since some cannot be written by `JSON.stringify`. Undefined takes the field away. */
const ODD_VALUES = [
  undefined,
  ...["null", "true", "0", "-1", "0.5", "1e308", "1e999", "9007199254740993", "[]", "{}", "[null]", '{"toString":0}'],
  ...["", " ", "__proto__", "constructor", "..", "../x", "a\0b", "\ud800", "\x1b[2J"].map((text) =>
    JSON.stringify(text),
  ),
  ...["a", " ", "\n", "/", "'"].map((unit) => JSON.stringify(`${unit.repeat(100_000)}x`)),
  `${"[".repeat(20_000)}${"]".repeat(20_000)}`,
];

function slotsIn(value: unknown): [object, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, each]) => [[value, key] as [object, string], ...slotsIn(each)]);
}

const valueEdit = fc.tuple(place, fc.noBias(fc.nat(ODD_VALUES.length - 1)));
const lineEdit = fc.tuple(fc.constantFrom("drop", "repeat", "tear"), place, place);

/** One of the samples as lines of JSON, with odd values in some fields, and some lines lost, repeated or torn. */
export function mutatedLines(samples: readonly (readonly unknown[])[]) {
  const edits = [fc.array(valueEdit, { maxLength: 4 }), fc.array(lineEdit, { maxLength: 1 })] as const;
  return fc.tuple(fc.constantFrom(...samples), ...edits).map(([sample, values, moves]) => {
    const messages = JSON.parse(JSON.stringify(sample));
    const slots = slotsIn(messages);
    for (const [at, odd] of values) {
      const [parent, key] = slots[at % slots.length];
      parent[key] = ODD_VALUES[odd] && `<odd ${odd}>`;
    }
    const lines: string[] = messages.map((message) =>
      (JSON.stringify(message) ?? "").replace(/"<odd (\d+)>"/g, (_, odd) => ODD_VALUES[odd]),
    );
    for (const [move, from, to] of moves) {
      const at = from % lines.length;
      if (move === "drop") lines.splice(at, 1);
      else if (move === "repeat") lines.splice(to % lines.length, 0, lines[at]);
      else lines[at] = lines[at].slice(0, to % (lines[at].length + 1));
    }
    return lines;
  });
}
