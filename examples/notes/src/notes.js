export function addNote(notes, text) {
  if (text.trim() === "") return notes;
  return [...notes, { id: notes.length + 1, text: text.trim() }];
}
