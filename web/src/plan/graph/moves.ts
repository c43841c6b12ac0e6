import type { Layout } from "./layout.ts";

type Placed = Layout["boxes"][number];

/** Where an arrow key leads: up to a need, down to a dependent, and sideways along the row. Failing a line, to the next row. */
export function neighbourOf({ boxes, lines }: Layout, id: string, key: string): string | undefined {
  const from = boxes.find((box) => box.id === id);
  if (!from) return undefined;
  const across = ({ x, width }: Placed): number => x + width / 2 - from.x - from.width / 2;
  const down = ({ y, height }: Placed): number => Math.round(y + height / 2 - from.y - from.height / 2);
  const nearest = (fits: (box: Placed) => boolean): string | undefined =>
    boxes
      .filter(fits)
      .sort((a, b) => Math.abs(down(a)) - Math.abs(down(b)) || Math.abs(across(a)) - Math.abs(across(b)))[0]?.id;
  const linked = new Set(lines.flatMap(({ source, target }) => (source === id ? target : target === id ? source : [])));
  const sign = key === "ArrowUp" || key === "ArrowLeft" ? -1 : 1;
  if (key === "ArrowLeft" || key === "ArrowRight") return nearest((box) => down(box) === 0 && across(box) * sign > 0);
  if (key !== "ArrowUp" && key !== "ArrowDown") return undefined;
  return nearest((box) => linked.has(box.id) && down(box) * sign > 0) ?? nearest((box) => down(box) * sign > 0);
}
