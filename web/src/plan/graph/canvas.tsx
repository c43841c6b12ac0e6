import { Background, Controls, type Edge, MiniMap, type Node, ReactFlow, useReactFlow } from "@xyflow/react";
import { type KeyboardEvent, memo, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { Layout } from "./layout.ts";
import { neighbourOf } from "./moves.ts";
import { GraphEdge, GraphNode, MapNode } from "./shapes.tsx";

const NODE_TYPES = { default: GraphNode };
const EDGE_TYPES = { default: GraphEdge };
const FIT = { maxZoom: 1, padding: 0.06 };
/** Below this zoom a title cannot be read, so a graph that would need it opens on one task instead. */
const LEGIBLE = 0.55;
const CLOSE = 0.75;
const MAPPED_FROM = 30;
const MAP = { width: 220, height: 90 };

interface Props {
  layout: Layout;
  /** The node to keep in sight. */
  sought: string | undefined;
  /** Where a graph that is too large to fit opens. */
  start: string | undefined;
  select(id: string | undefined): void;
}

export const Canvas = memo(function Canvas({ layout, sought, start, select }: Props): ReactNode {
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const [isPlaced, setPlaced] = useState(false);
  const nodes = useMemo(
    () =>
      layout.boxes.map(({ id, x, y, width, height }): Node => ({ id, position: { x, y }, width, height, data: {} })),
    [layout],
  );
  const edges = useMemo(
    () => layout.lines.map(({ path, tip, ...line }): Edge => ({ ...line, data: { path, tip } })),
    [layout],
  );

  const reveal = useCallback(
    (id: string | undefined): void => {
      const box = layout.boxes.find((each) => each.id === id);
      if (!box || !frame.current) return;
      const { x, y, zoom } = flow.getViewport();
      const [left, top] = [box.x * zoom + x, box.y * zoom + y];
      const { clientWidth, clientHeight } = frame.current;
      if (left < 0 || top < 0 || left + box.width * zoom > clientWidth || top + box.height * zoom > clientHeight)
        void flow.setCenter(box.x + box.width / 2, box.y + box.height / 2, { zoom });
    },
    [layout, flow],
  );
  useEffect(() => {
    if (isPlaced) reveal(sought);
  }, [isPlaced, reveal, sought]);

  const place = (): void => {
    const { clientWidth: width = 0, clientHeight: height = 0 } = frame.current ?? {};
    const fitted = Math.min(1, (width - 48) / layout.width, (height - 48) / layout.height);
    const zoom = fitted < LEGIBLE ? CLOSE : fitted;
    const box = layout.boxes.find(({ id }) => id === (sought ?? start));
    // Centred where it fits, and otherwise on that task, as far as that leaves no empty margin.
    const offset = (room: number, size: number, centre: number): number =>
      size * zoom <= room
        ? (room - size * zoom) / 2
        : Math.min(24, Math.max(room - size * zoom - 24, room / 2 - centre * zoom));
    const [x, y] = box ? [box.x + box.width / 2, box.y + box.height / 2] : [0, 0];
    void flow.setViewport({ x: offset(width, layout.width, x), y: offset(height, layout.height, y), zoom });
    setPlaced(true);
  };

  const press = (event: KeyboardEvent): void => {
    const id = event.target instanceof HTMLElement ? event.target.dataset.node : undefined;
    if (event.key === "Escape") select(undefined);
    if (id === undefined || !event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = neighbourOf(layout, id, event.key);
    if (next === undefined) return;
    frame.current?.querySelector<HTMLElement>(`[data-node="${CSS.escape(next)}"]`)?.focus({ preventScroll: true });
    select(next);
  };
  const pick = useCallback((_: unknown, { id }: { id: string }): void => select(id), [select]);

  return (
    <div ref={frame} className={isPlaced ? "graph-canvas" : "graph-canvas unplaced"}>
      <ReactFlow
        aria-label="The plan's graph"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        minZoom={0.02}
        maxZoom={1.5}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        deleteKeyCode={null}
        panActivationKeyCode={null}
        onInit={place}
        onNodeClick={pick}
        onEdgeClick={pick}
        onPaneClick={() => select(undefined)}
        onKeyDown={press}
        onFocus={({ target }) => target.matches(":focus-visible") && reveal(target.dataset.node)}
      >
        <Background gap={20} size={1.5} />
        <Controls showInteractive={false} fitViewOptions={FIT} />
        {nodes.length >= MAPPED_FROM && (
          <MiniMap style={MAP} pannable nodeComponent={MapNode} ariaLabel="The whole graph" />
        )}
      </ReactFlow>
    </div>
  );
});
