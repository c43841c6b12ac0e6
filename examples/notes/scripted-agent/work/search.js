import { tagsOf } from "./tags.js";

export function search(notes, tag) {
  return notes.filter((note) => tagsOf(note).includes(tag));
}
