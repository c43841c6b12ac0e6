import { type FormEvent, type ReactNode, useState } from "react";
import type { QuestionSummary } from "../../../src/operations/question.ts";
import { useChange } from "../api/queries.ts";
import { Markdown } from "./markdown.tsx";
import { Failure } from "./states.tsx";
import { toast } from "./toasts.tsx";

interface Props {
  question: QuestionSummary;
  onAnswered?(): void;
}

/** An open question, with the ways to answer it. */
export function QuestionForm({ question, onAnswered }: Props): ReactNode {
  const { id, text, choices, kind, takesWords } = question;
  const [words, setWords] = useState("");
  const answer = useChange("answer");
  const give = (text: string): void =>
    void answer.mutateAsync({ question: String(id), text }).then(
      ({ message }) => {
        toast(message);
        onAnswered?.();
      },
      () => {},
    );
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    give(words);
  };
  return (
    <form className="question stack" aria-label={`Question ${id}`} onSubmit={submit}>
      {kind === "permit" ? <pre className="output">{text}</pre> : <Markdown text={text} />}
      {choices.length > 0 && (
        <div className="cluster">
          {[...new Set(choices)].map((choice) => (
            <button
              key={choice}
              type="button"
              className="button"
              disabled={answer.isPending}
              onClick={() => give(choice)}
            >
              {choice}
            </button>
          ))}
        </div>
      )}
      {takesWords && (
        <div className="inline-form">
          <input
            aria-label="Your answer"
            placeholder={choices.length > 0 ? "Or answer in your own words" : "Your answer"}
            value={words}
            onChange={({ target }) => setWords(target.value)}
          />
          <button type="submit" className="button primary" disabled={answer.isPending || words.trim() === ""}>
            Answer
          </button>
        </div>
      )}
      <Failure error={answer.error} />
    </form>
  );
}
