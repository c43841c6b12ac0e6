import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { useLocation } from "wouter";
import type { FixResult } from "../../../src/http/fix.ts";
import { type ApiError, fix } from "../api/client.ts";
import { useObserved } from "../api/observed.ts";
import { refresh, useRead } from "../api/queries.ts";
import { Command } from "./command.tsx";
import { type Asked, asked } from "./fix.tsx";
import { QuestionForm } from "./question.tsx";
import { Sentence } from "./sentence.tsx";
import { Failure, Loaded, Loading } from "./states.tsx";

function Body({ command, action, error, close }: Asked & { close(): void }): ReactNode {
  const { kind, label, about, takesReason } = action;
  const [reason, setReason] = useState("");
  const opening = useId();
  const shown = useQuery<FixResult, ApiError>({
    queryKey: ["fix", opening],
    queryFn: () => fix({ command, dryRun: kind === "preview" }),
    enabled: kind === "preview" || kind === "read",
    gcTime: 0,
  });
  const run = useMutation<FixResult, ApiError>({
    mutationFn: () => fix({ command, reason, previewed: shown.data?.digest }),
    onError: ({ code }) => void (code === "stale_digest" && shown.refetch()),
    onSettled: refresh,
  });
  const result = run.data ?? shown.data;
  const failure = error ?? run.error ?? shown.error;
  const isAsking = !run.data && (kind === "confirm" || kind === "preview");
  const mayRun = !run.isPending && (kind === "confirm" || (shown.isSuccess && !shown.isFetching));
  return (
    <div className="stack">
      <h2 id="fix-title">
        {label}
        {isAsking && "?"}
      </h2>
      {kind === "confirm" && !run.data && (
        <p className="muted">
          <Sentence text={about} />
        </p>
      )}
      <Command command={command} />
      {shown.isLoading && <Loading>{kind === "preview" ? "Working out what it would do…" : "Reading…"}</Loading>}
      {result && (
        <section className="stack tight" aria-label={isAsking ? "Preview" : "Result"} aria-live="polite">
          <h3>{isAsking ? "Preview" : "Result"}</h3>
          <pre className="output">{result.message}</pre>
        </section>
      )}
      {isAsking && takesReason && (
        <label className="field">
          Reason, for the record
          <input value={reason} onChange={({ target }) => setReason(target.value)} />
        </label>
      )}
      {run.isPending && <Loading>It is under way, and goes on if you close this.</Loading>}
      <Failure error={failure} />
      <div className="cluster end">
        <button type="button" className="button" onClick={close}>
          {isAsking && !run.isPending ? "Not now" : "Close"}
        </button>
        {isAsking && (
          <button
            type="button"
            className={action.destroys ? "button primary danger" : "button primary"}
            disabled={!mayRun}
            onClick={() => run.mutate()}
          >
            {label}
          </button>
        )}
      </div>
    </div>
  );
}

/** In place of what `question show` prints, which could only be answered in a terminal. */
function Answering({ id, close }: { id: string; close(): void }): ReactNode {
  return (
    <div className="stack">
      <h2 id="fix-title">Question {id}</h2>
      <Loaded query={useRead("question show", { question: id }, { pinnedTo: id })}>
        {(question) => <QuestionForm question={question} onAnswered={close} />}
      </Loaded>
      <div className="cluster end">
        <button type="button" className="button" onClick={close}>
          Not now
        </button>
      </div>
    </div>
  );
}

export function FixDialog(): ReactNode {
  const current = useObserved(asked);
  const dialog = useRef<HTMLDialogElement>(null);
  const [path] = useLocation();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a link in the dialog has led to another view
  useEffect(() => dialog.current?.close(), [path]);
  useEffect(() => {
    if (current && !dialog.current?.open) dialog.current?.showModal();
  }, [current]);
  const close = (): void => dialog.current?.close();
  return (
    <dialog ref={dialog} aria-labelledby="fix-title" onClose={() => asked.set(undefined)}>
      {current?.action.operation === "question show" ? (
        <Answering id={String(current.action.input.question)} close={close} />
      ) : (
        current && <Body key={current.command} {...current} close={close} />
      )}
    </dialog>
  );
}
