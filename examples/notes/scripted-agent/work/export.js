import { TAG } from "./tags.js";

export function toMarkdown(notes) {
  return notes.map((note) => `- ${note.text.replace(TAG, "**$&**")}\n`).join("");
}
