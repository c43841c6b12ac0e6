import assert from "node:assert/strict";
import { test } from "node:test";
import { tagsOf } from "../src/tags.js";

test("a note has each of its tags once, in lower case", () => {
  assert.deepEqual(tagsOf({ text: "Buy milk #Home #errand #home" }), ["home", "errand"]);
  assert.deepEqual(tagsOf({ text: "No tags" }), []);
});
