import { readFileSync } from "node:fs";
import { toMarkdown } from "./export.js";
import { addNote } from "./notes.js";
import { search } from "./search.js";

const notes = readFileSync(0, "utf8").split("\n").reduce(addNote, []);
process.stdout.write(toMarkdown(search(notes, process.argv[2])));
