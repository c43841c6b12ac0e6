import assert from "node:assert/strict";
import { test } from "node:test";
import { toMarkdown } from "../src/export.js";

test("each note is a list item, with its tags in bold", () => {
  assert.equal(toMarkdown([{ text: "Buy milk #home" }, { text: "Rest" }]), "- Buy milk **#home**\n- Rest\n");
});
