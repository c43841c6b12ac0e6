import { CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import { Observed, useObserved } from "../api/observed.ts";

const SHOWN_FOR = 8000;
const toasts = new Observed<readonly { id: number; text: string }[]>([]);
let lastId = 0;

const dismiss = (id: number): void => toasts.set(toasts.get().filter((each) => each.id !== id));

/** Says what an action did. The row that it came from has often gone by then. */
export function toast(text: string): void {
  const id = ++lastId;
  toasts.set([...toasts.get(), { id, text }].slice(-3));
  setTimeout(() => dismiss(id), SHOWN_FOR);
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" role="status">
      {useObserved(toasts).map(({ id, text }) => (
        <div key={id} className="toast">
          <CircleCheck className="toned tone-good" aria-hidden />
          <p className="prewrap">{text}</p>
          <button type="button" className="icon-button" aria-label="Dismiss" onClick={() => dismiss(id)}>
            <X aria-hidden />
          </button>
        </div>
      ))}
    </div>
  );
}
