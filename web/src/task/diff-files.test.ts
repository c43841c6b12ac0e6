import { expect, test } from "vitest";
import { commentOn } from "./comment.ts";
import { type DiffLine, filesOf } from "./diff-files.ts";
import { tokensOf } from "./highlight.ts";

const DIFF = `diff --git a/x b/y.ts b/x b/y.ts
--- a/x b/y.ts\t
+++ b/x b/y.ts\t
@@ -3,2 +3,2 @@ function
 /* one\rdiff --git a/no b/no
--- two
+two */ const a = 1;
\\ No newline at end of file
diff --git a/old "b/n\\"e\\nw"
similarity index 100%
rename from old
rename to "n\\"e\\nw"
diff --git "a/l\\033.png" "b/l\\033.png"
new file mode 100644
Binary files /dev/null and "b/l\\033.png" differ
diff --git a/run b/run
old mode 100644
new mode 100755
`;

test("odd names, renames, binary files and modes", () => {
  expect(filesOf(DIFF)).toMatchObject([
    {
      path: "x b/y.ts",
      added: 1,
      removed: 1,
      rows: [{ kind: "hunk" }, { old: 3, new: 3 }, { old: 4, new: null, text: "-- two" }, { new: 4 }, { kind: "note" }],
    },
    { oldPath: "old", path: 'n"e‹LF›w', change: "renamed" },
    { path: "l‹U+001B›.png", change: "added", rows: [{ text: expect.stringContaining("binary") }] },
    { path: "run", rows: [{ text: "The mode changed from 100644 to 100755" }] },
  ]);
});

test("a diff may be cut anywhere, and shows no part of a line", () => {
  for (let end = 0; end < DIFF.length; end++) {
    const added = filesOf(DIFF.slice(0, end))[0]?.rows.find(({ kind }) => kind === "added");
    if (added) expect(added.text).toBe("two */ const a = 1;");
  }
});

test("highlighting spans lines, and changes no text", () => {
  const lines = filesOf(DIFF)[0].rows.filter((row): row is DiffLine => "passage" in row);
  for (const path of ["a.ts", "a.constructor", "a.extend"])
    for (const line of lines)
      expect(
        tokensOf(line, path)
          .map(({ content }) => content)
          .join(""),
      ).toBe(line.text);
  expect(tokensOf(lines[2], "a.ts")[0]).toMatchObject({ content: "two */", types: ["comment"] });
});

test("a quoted line cannot close its fence, or hide a character", () => {
  const place = {
    path: "a.md",
    line: 2,
    side: "old",
    commit: "0123456789",
    isRestacked: false,
    text: "```\u202e",
  } as const;
  expect(commentOn(place, "Why?")).toBe(
    "A comment on a.md, line 2 (old side, commit 01234567):\n\n````\n```‹U+202E›\n````\n\nWhy?",
  );
});
