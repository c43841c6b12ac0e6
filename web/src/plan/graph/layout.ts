import { Graph, layout } from "@dagrejs/dagre";

export interface Box {
  id: string;
  width: number;
  height: number;
}

/** All that a layout depends on. */
export interface Topology {
  boxes: Box[];
  lines: { id: string; source: string; target: string }[];
}

export interface Layout {
  /** By their top left corners. */
  boxes: (Box & Point)[];
  lines: (Topology["lines"][number] & { path: string; tip: string })[];
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

const ARROW = 7;
const GAP = 22;
/** Dagre's best ranking takes many seconds on more. */
const LARGE = 150;

/** It leaves and meets each point straight down, so that it bends only between rows. */
function curveThrough(points: readonly Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      const middle = Math.round(((last?.y ?? y) + y) / 2);
      return last ? `C${last.x} ${middle} ${x} ${middle} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");
}

function inRows({ boxes, lines }: Topology): Layout {
  const graph = new Graph();
  graph.setGraph({
    nodesep: GAP,
    edgesep: 14,
    ranksep: Math.min(160, 50 + boxes.length),
    ranker: boxes.length > LARGE ? "tight-tree" : "network-simplex",
  });
  for (const { id, width, height } of boxes) graph.setNode(id, { width, height });
  for (const { source, target } of lines) graph.setEdge(source, target, {});
  layout(graph);

  const centreOf = (id: string): Point & Box => graph.node(id);
  const tallest = Math.max(...boxes.map(({ height }) => height));
  const routes = lines.map((line) => {
    const [from, to] = [centreOf(line.source), centreOf(line.target)];
    const inner: Point[] = graph.edge(line.source, line.target).points.slice(1, -1);
    // Dagre's points alternate between the gaps and the rows that the line passes through.
    const passes = inner.filter((_, index) => index % 2 === 1);
    // Lines that share a box fan out along its side, so that each can be told apart.
    const port = (box: Point & Box, toward: Point): number =>
      Math.round(box.x + Math.tanh((toward.x - box.x) / 500) * box.width * 0.4);
    const end = { x: port(to, passes.at(-1) ?? from), y: to.y - to.height / 2 - ARROW };
    const points = [
      { x: port(from, passes[0] ?? to), y: from.y + from.height / 2 },
      ...passes.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: Math.round(x), y: y + (side * tallest) / 2 }))),
      end,
    ];
    return { ...line, path: curveThrough(points), tip: `M${end.x - 4.5} ${end.y}h9l-4.5 ${ARROW}z` };
  });
  const { width = 0, height = 0 } = graph.graph();
  return {
    boxes: boxes.map((box) => ({
      ...box,
      x: centreOf(box.id).x - box.width / 2,
      y: centreOf(box.id).y - box.height / 2,
    })),
    lines: routes,
    width,
    height,
  };
}

/** Boxes with no line go in a grid below the rest. Dagre would put them all in one row. */
export function layOut({ boxes, lines }: Topology): Layout {
  const ends = new Set(lines.flatMap(({ source, target }) => [source, target]));
  const loose = boxes.filter(({ id }) => !ends.has(id));
  const linked =
    lines.length > 0
      ? inRows({ boxes: boxes.filter(({ id }) => ends.has(id)), lines })
      : { boxes: [], lines: [], width: 0, height: 0 };
  const [first] = loose;
  if (!first) return linked;
  const [across, down] = [first.width + GAP, first.height + GAP];
  const fitting = Math.max(3, Math.floor((linked.width + GAP) / across), Math.ceil(Math.sqrt(loose.length / 2)));
  const columns = Math.min(loose.length, fitting);
  const top = linked.height && linked.height + 2 * GAP;
  const grid = loose.map((box, index) => ({
    ...box,
    x: (index % columns) * across,
    y: top + Math.floor(index / columns) * down,
  }));
  return {
    boxes: [...linked.boxes, ...grid],
    lines: linked.lines,
    width: Math.max(linked.width, columns * across - GAP),
    height: top + Math.ceil(loose.length / columns) * down - GAP,
  };
}
