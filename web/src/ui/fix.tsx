import { LoaderCircle } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Action } from "../../../src/http/actions.ts";
import { type ApiError, actionFor, fix } from "../api/client.ts";
import { Observed } from "../api/observed.ts";
import { refresh } from "../api/queries.ts";
import { viewOf } from "../routes.ts";
import { Command } from "./command.tsx";
import { toast } from "./toasts.tsx";

export interface Asked {
  command: string;
  action: Action;
  /** It was run at once, and this is how it failed. */
  error?: ApiError;
}

/** The fix whose dialog is open. It is held outside the button, whose row may go while the command runs. */
export const asked = new Observed<Asked | undefined>(undefined);

interface Props {
  command: string;
  primary?: boolean;
}

/** Nothing, for a command that needs a terminal. The server has said what the button does, and how it is named. */
export function FixButton({ command, primary }: Props): ReactNode {
  const [isRunning, setRunning] = useState(false);
  const action = actionFor(command);
  if (!action) return null;
  const className = primary ? "button primary" : "button";
  const view = viewOf(action);
  if (view)
    return (
      <Link className={className} href={view}>
        {action.label}
      </Link>
    );
  const run = async (): Promise<void> => {
    if (action.kind !== "run") return asked.set({ command, action });
    if (isRunning) return;
    setRunning(true);
    await fix({ command }).then(
      ({ message }) => toast(message),
      (error: ApiError) => asked.set({ command, action, error }),
    );
    setRunning(false);
    refresh();
  };
  return (
    <button type="button" className={className} title={command} aria-disabled={isRunning} onClick={run}>
      {isRunning && <LoaderCircle className="spin" aria-hidden />}
      {action.label}
      {(action.kind === "confirm" || action.kind === "preview") && "…"}
    </button>
  );
}

/** A fix as a button, beside the command that it stands for. */
export function Fix({ command, primary }: Props): ReactNode {
  return (
    <div className="fix">
      <FixButton command={command} primary={primary} />
      <Command command={command} />
      {!actionFor(command) && <span className="muted small">in a terminal</span>}
    </div>
  );
}
