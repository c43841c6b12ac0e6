import { type ReactNode, useCallback, useMemo, useState } from "react";
import { plural } from "../../../src/core/text.ts";
import type { TaskDiff } from "../../../src/operations/task/diff.ts";
import { useObserved } from "../api/observed.ts";
import { Command } from "../ui/command.tsx";
import { describePlace, type Place } from "./comment.ts";
import { type DiffFile, type DiffLine, type FileRow, filesOf } from "./diff-files.ts";
import { Counts, FileHeader, Line, moveAmongLines } from "./diff-rows.tsx";
import { draftOf, editDraft } from "./draft.ts";
import { type Position, Viewer } from "./viewer.tsx";

/** With no `row`, it is the file's header. */
type Row = { file: DiffFile; row?: FileRow };

function placeOf({ parent, head, note }: TaskDiff, file: DiffFile, { old, new: line, text }: DiffLine): Place {
  return line === null
    ? { path: file.oldPath, line: old ?? 0, side: "old", commit: parent, isRestacked: note !== null, text }
    : { path: file.path, line, side: "new", commit: head, isRestacked: false, text };
}

export function DiffView({ shown, takesMail }: { shown: TaskDiff; takesMail: boolean }): ReactNode {
  const { id, diff, note, rest } = shown;
  const files = useMemo(() => filesOf(diff), [diff]);
  const [folded, setFolded] = useState<readonly DiffFile[]>([]);
  const rows = useMemo(
    () =>
      files.flatMap((file): Row[] => [
        { file },
        ...(folded.includes(file) ? [] : file.rows.map((row) => ({ file, row }))),
      ]),
    [files, folded],
  );
  const options = useMemo(
    () =>
      files.map(({ path }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a file whose type has changed is there twice
        <option key={index} value={index}>
          {path}
        </option>
      )),
    [files],
  );
  const textAt = useCallback((index: number) => rows[index]?.row?.text ?? rows[index]?.file.path ?? "", [rows]);
  const { place: chosen } = useObserved(draftOf(id));

  const draw = (index: number): ReactNode => {
    const { file, row } = rows[index] ?? {};
    if (!file) return null;
    const isOpen = !folded.includes(file);
    const toggle = (): void => setFolded(isOpen ? [...folded, file] : folded.filter((each) => each !== file));
    if (!row) return <FileHeader file={file} isOpen={isOpen} toggle={toggle} />;
    if (!("passage" in row)) return <p className={`diff-${row.kind}`}>{row.text}</p>;
    const place = placeOf(shown, file, row);
    const isChosen = chosen !== null && describePlace(chosen) === describePlace(place);
    return (
      <Line
        line={row}
        path={file.path}
        isChosen={isChosen}
        comment={takesMail ? () => editDraft(id, { place }) : undefined}
      />
    );
  };
  const sum = (key: "added" | "removed"): number => files.reduce((total, file) => total + file[key], 0);
  const tools = ({ top, scrollTo }: Position): ReactNode => (
    <>
      <select
        aria-label="Go to a file"
        value={rows[top] ? files.indexOf(rows[top].file) : 0}
        onChange={({ target }) => scrollTo(rows.findIndex(({ file }) => file === files[Number(target.value)]))}
      >
        {options}
      </select>
      <span className="muted small">{plural(files.length, "file")}</span>
      <Counts added={sum("added")} removed={sum("removed")} />
    </>
  );
  const notes = (
    <>
      {note && <p className="viewer-note">{note}</p>}
      {rest && (
        <p className="viewer-note">
          The diff is too large, and is cut. For all of it: <Command command={rest} />
        </p>
      )}
    </>
  );
  return (
    <Viewer
      label="diff"
      count={rows.length}
      rowHeight={20}
      textAt={textAt}
      row={draw}
      tools={tools}
      notes={notes}
      onKeyDown={moveAmongLines}
    />
  );
}
