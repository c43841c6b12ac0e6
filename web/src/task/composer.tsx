import { MailX, SendHorizontal, X } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useEffect, useId, useRef } from "react";
import type { SendMode } from "../../../src/operations/task/mailbox.ts";
import { useObserved } from "../api/observed.ts";
import { useChange } from "../api/queries.ts";
import { Failure } from "../ui/states.tsx";
import { Word } from "../ui/word.tsx";
import { commentOn, describePlace, quoteOf } from "./comment.ts";
import { draftOf, editDraft, NO_DRAFT } from "./draft.ts";
import { useMail } from "./mail.tsx";
import type { Shown } from "./shown.ts";

const MODES: [SendMode, string][] = [
  ["queue", "Queue"],
  ["steer", "Steer"],
  ["interrupt", "Interrupt"],
];

/** The box for a message to the task's agent. A comment on a diff line is a message with a quote. */
export function Composer({ task: { id: task, mailbox } }: { task: Shown }): ReactNode {
  const { text, mode, place, unconfirmed } = useObserved(draftOf(task));
  const send = useChange("send");
  const mail = useMail(task).data?.messages;
  const field = useRef<HTMLTextAreaElement>(null);
  const seenPlace = useRef(place);
  const hint = useId();
  useEffect(() => {
    if (place && place !== seenPlace.current) field.current?.focus();
    seenPlace.current = place;
  }, [place]);

  const isReady = mailbox.open && text.trim() !== "" && !send.isPending;
  const submit = async (event: SyntheticEvent): Promise<void> => {
    event.preventDefault();
    if (!isReady) return;
    const whole = place ? commentOn(place, text) : text;
    const message = unconfirmed?.text === whole ? unconfirmed : { id: `w-${crypto.randomUUID()}`, text: whole };
    editDraft(task, { unconfirmed: message });
    await send.mutateAsync({ task, ...message, steer: mode === "steer", interrupt: mode === "interrupt" }).then(
      () => editDraft(task, NO_DRAFT),
      () => {},
    );
  };

  const choose = (chosen: SendMode): void => {
    editDraft(task, { mode: chosen });
    // The hint then tells of that mode, in place of the last message.
    if (send.isSuccess) send.reset();
  };

  if (!mailbox.open && text === "")
    return (
      <p className="task-activity muted small">
        <MailX aria-hidden /> {mailbox.reason}
      </p>
    );
  const sent = text === "" && !place && send.data && (mail?.find(({ id }) => id === send.data.id) ?? send.data);
  return (
    <form className="task-composer" aria-label="Message the agent" onSubmit={submit}>
      {place && (
        <div className="task-quoted">
          <div className="task-quote">
            <p className="muted small">{describePlace(place)}</p>
            <pre className="truncate">{quoteOf(place)}</pre>
          </div>
          <button
            type="button"
            className="icon-button"
            aria-label="Drop the quoted line"
            onClick={() => editDraft(task, { place: null })}
          >
            <X aria-hidden />
          </button>
        </div>
      )}
      <textarea
        ref={field}
        rows={1}
        aria-label="Message"
        aria-describedby={hint}
        placeholder={place ? "Comment on this line" : "Message the agent"}
        value={text}
        readOnly={send.isPending}
        onChange={({ target }) => editDraft(task, { text: target.value })}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)}
      />
      <Failure error={send.error} />
      <div className="task-composer-foot">
        <fieldset className="segmented" aria-label="How it is sent">
          {MODES.map(([each, label]) => (
            <button key={each} type="button" aria-pressed={each === mode} onClick={() => choose(each)}>
              {label}
            </button>
          ))}
        </fieldset>
        <p id={hint} className="muted small" role="status">
          {sent && (
            <>
              Last message: <Word word={sent.state} />{" "}
            </>
          )}
          {sent ? sent.note : mailbox.open ? mailbox.routes[mode] : mailbox.reason}
        </p>
        <button type="submit" className="button primary" title="Ctrl+Enter" disabled={!isReady}>
          <SendHorizontal aria-hidden /> Send
        </button>
      </div>
    </form>
  );
}
