import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "../../../src/core/errors.ts";
import { Empty } from "../ui/states.tsx";

/** Keeps the rest of the page when a view fails, as one does whose files an upgrade has replaced. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Empty icon={CircleAlert} title="This view cannot be shown">
        <p>{messageOf(this.state.error)}</p>
        <button type="button" className="button" onClick={() => location.reload()}>
          Reload
        </button>
      </Empty>
    );
  }
}
