export const TAG = /#\w+/g;

export function tagsOf(note) {
  const tags = note.text.match(TAG) ?? [];
  return [...new Set(tags.map((tag) => tag.slice(1).toLowerCase()))];
}
