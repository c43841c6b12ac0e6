import type { Line } from "../body/lines.ts";
import { groupsIn } from "../refs.ts";
import { type Endpoint, endpointsOf, type Links } from "./link.ts";

const NODE =
  /([\p{L}\p{N}_]{1,80}(?:[.-][\p{L}\p{N}_]{1,80}){0,4}) ?(?:[[({]{1,3}("[^"]{0,300}"|[^\])}]{0,300})[\])}]{1,3})?(?::::[\w-]{1,80})? ?/uy;
const EDGE = /(?:(?:--|==|-\.) ([^>|]{1,80}?) )?([<ox]?[-=.~]{2,9}>?) ?(?:\|([^|]{0,200})\| ?)?|& ?/y;
const NOT_A_NODE = /^(?:%%|(?:flowchart|graph|subgraph|end|style|classDef|class|linkStyle|click|direction)\b)/;

interface Edge {
  from: string[];
  to: string[];
  evidence: string;
}

/**
 * Reads a flowchart. Only a solid arrow is a dependency, and only a node's label or an alias says which issue it is:
 * the digits of an id such as `T12` do not.
 */
export function readDiagram(
  lines: readonly Line[],
  repo: string,
  resolve: (text: string) => string,
  links: Links,
): void {
  if (!lines.some(({ text }) => /^(?:flowchart|graph)\b/.test(text))) return;
  const labels = new Map<string, string>();
  const edges = lines.flatMap(({ text, evidence }) =>
    edgesIn(text.replace(/^(?:flowchart|graph) \w\w ?; ?/, ""), labels).map((edge) => ({ ...edge, evidence })),
  );
  const endpoints = (id: string): Endpoint[] => {
    const label = labels
      .get(id)
      ?.replace(/#35;/g, "#")
      .replace(/<[^<>]*>|"/g, " ")
      .trim();
    for (const text of [label ?? "", resolve(id), resolve(label ?? "")]) {
      const [group] = groupsIn(text, repo);
      if (group) return endpointsOf([group], text);
    }
    if (/^(?:start|begin|done|finish|end)$/i.test(label ?? id)) return [];
    return [label ? { kind: "prose", text: label } : { kind: "unknown", name: id }];
  };
  for (const { from, to, evidence } of edges) {
    links.add([{ from: to.flatMap(endpoints), on: from.flatMap(endpoints) }], "diagram", evidence);
  }
}

function edgesIn(text: string, labels: Map<string, string>): Omit<Edge, "evidence">[] {
  if (NOT_A_NODE.test(text)) return [];
  const edges: Omit<Edge, "evidence">[] = [];
  let step: string[] = [];
  for (let at = 0; at < text.length; ) {
    NODE.lastIndex = at;
    const [node, id = "", label] = NODE.exec(text) ?? [];
    if (!node) break;
    if (label) labels.set(id, label);
    step.push(id);
    at += node.length;
    if (text[at] === ";") {
      step = [];
      at += text[at + 1] === " " ? 2 : 1;
      continue;
    }
    EDGE.lastIndex = at;
    const [edge, inner, arrow, outer] = EDGE.exec(text) ?? [];
    if (!edge) break;
    at += edge.length;
    if (!arrow) continue;
    const next: string[] = [];
    const words = inner ?? outer ?? "";
    if (/^[-=]+>$/.test(arrow) && !/related|optional|soft|informs/i.test(words)) {
      edges.push(
        /depends|needs|requires|blocked by/i.test(words) ? { from: next, to: step } : { from: step, to: next },
      );
    }
    step = next;
  }
  return edges;
}
