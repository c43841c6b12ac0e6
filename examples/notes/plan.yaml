id: tags
title: Add tags to notes
brief: A note is a plain object, and a notebook is an array of notes. See src/notes.js.
agent: scripted
agents:
  scripted: { kind: command, command: sh scripted-agent/run.sh }
tasks:
  - id: tags
    title: Store tags
    goal: In src/tags.js, export tagsOf(note), which gives each word of its text that starts with "#", in lower case and without the "#", once.
    scope: [src/tags.js]
    checks: [node --test acceptance/tags.test.js]
  - id: search
    title: Search by tag
    goal: In src/search.js, export search(notes, tag), which gives the notes that have the tag.
    acceptance: [The letter case of the tag does not matter]
    scope: [src/search.js]
    needs: [tags]
    checks: [node --test acceptance/search.test.js]
  - id: export
    title: Export as Markdown
    goal: In src/export.js, export toMarkdown(notes), which gives one list item for each note, with its tags in bold.
    scope: [src/export.js]
    needs: [tags]
    checks: [node --test acceptance/export.test.js]
  - id: cli
    title: Add a command line
    goal: Write src/cli.js, which reads one note from each line of stdin, and prints as Markdown those with the tag in its first argument.
    scope: [src/cli.js]
    needs: [search, export]
    checks: [node --test acceptance/cli.test.js]
    smoke: 'echo "Buy milk #home" | node src/cli.js home'
