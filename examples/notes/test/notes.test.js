import assert from "node:assert/strict";
import { test } from "node:test";
import { addNote } from "../src/notes.js";

test("notes are numbered, and an empty one is left out", () => {
  assert.deepEqual(["One", " ", " Two "].reduce(addNote, []), [
    { id: 1, text: "One" },
    { id: 2, text: "Two" },
  ]);
});
