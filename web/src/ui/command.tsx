import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";

/** A command line to paste. */
export function Command({ command }: { command: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(command).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  return (
    <span className="command">
      <code>{command}</code>
      <button
        type="button"
        className="icon-button"
        aria-label={isCopied ? "Copied" : "Copy the command"}
        onClick={copy}
        onBlur={() => setCopied(false)}
      >
        {isCopied ? <Check aria-hidden /> : <Copy aria-hidden />}
      </button>
    </span>
  );
}
