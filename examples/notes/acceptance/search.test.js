import assert from "node:assert/strict";
import { test } from "node:test";
import { search } from "../src/search.js";

const notes = [{ text: "Buy milk #home" }, { text: "Send the report #work" }];

test("search finds the notes with a tag", () => {
  assert.deepEqual(search(notes, "work"), [notes[1]]);
});

test("search ignores letter case", () => {
  assert.deepEqual(search(notes, "HOME"), [notes[0]]);
});
