import { CircleAlert, Unplug } from "lucide-react";
import { Component, type ReactNode, useEffect, useRef } from "react";
import { messageOf } from "../../../src/core/errors.ts";
import { link } from "../api/live.ts";
import { useObserved } from "../api/observed.ts";
import { Empty } from "../ui/states.tsx";

function Broken({ error }: { error: unknown }): ReactNode {
  const state = useObserved(link);
  const wasDown = useRef(false);
  // A browser does not ask again for a script that it failed to get, so only a reload brings the view.
  useEffect(() => {
    if (state === "live" && wasDown.current) location.reload();
    wasDown.current ||= state === "down";
  }, [state]);
  if (state === "down") return <Empty icon={Unplug} title="This view appears when the server is back" />;
  return (
    <Empty icon={CircleAlert} title="This view cannot be shown">
      <p>{messageOf(error)}</p>
      <button type="button" className="button" onClick={() => location.reload()}>
        Reload
      </button>
    </Empty>
  );
}

/** Keeps the rest of the page when a view fails, as one does whose files an upgrade has replaced. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? <Broken error={this.state.error} /> : this.props.children;
  }
}
