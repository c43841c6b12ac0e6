import type { Line } from "../body/lines.ts";
import { groupsIn } from "../refs.ts";
import { type Endpoint, endpointsOf, type Links } from "./link.ts";
import type { Resolve } from "./names.ts";

const NODE =
  /([\p{L}\p{N}_]{1,80}(?:[.-][\p{L}\p{N}_]{1,80}){0,4}) ?(?:[[({]{1,3}("[^"]{0,300}"|[^\])}]{0,300})[\])}]{1,3})?(?::::[\w-]{1,80})? ?/uy;
const EDGE =
  /(?:(?:--|==|-\.)(?![ox] ) ?([^>|\s.=-][^>|]{0,80}?) ?)?([<ox]?[-=.~]{2,9}>?) ?(?:\|([^|]{0,200})\| ?)?|& ?/y;
const NOT_A_NODE = /^(?:%%|(?:flowchart|graph|subgraph|end|style|classDef|class|linkStyle|click|direction)\b)/;
const MAX_DEPTH = 4;

interface Edge {
  from: string[];
  to: string[];
  evidence: string;
}

/**
 * Reads a flowchart. Only a solid arrow is a dependency, and only a node's label or an alias says which issue it is:
 * the digits of an id such as `T12` do not.
 */
export function readDiagram(lines: readonly Line[], repo: string, resolve: Resolve, links: Links): void {
  if (!lines.some(({ text }) => /^(?:flowchart|graph)\b/.test(text))) return;
  const labels = new Map<string, string>();
  const edges = lines.flatMap(({ text, evidence }) =>
    edgesIn(text.replace(/^(?:flowchart|graph) \w\w ?; ?/, ""), labels).map((edge) => ({ ...edge, evidence })),
  );
  const subgraphs = subgraphsIn(lines);
  const endpoints = (id: string): Endpoint[] => [...(subgraphs.get(id) ?? [id])].flatMap(ofNode);
  const ofNode = (id: string): Endpoint[] => {
    const label = labels
      .get(id)
      ?.replace(/#35;/g, "#")
      .replace(/<[^<>]*>|"/g, " ")
      .trim();
    for (const text of [label ?? "", resolve(id), resolve(label ?? "")]) {
      const [group] = groupsIn(text, repo);
      if (group) return endpointsOf([group], text);
    }
    if (/^(?:start|begin|done|finish|end)$/i.test(label || id)) return [];
    return [label ? { kind: "prose", text: label } : { kind: "unknown", name: id }];
  };
  const known = new Map([...labels.keys()].map((id) => [id, endpoints(id)]));
  const endsOf = (ids: string[]): Endpoint[] => [...new Set(ids)].flatMap((id) => known.get(id) ?? []);
  for (const { from, to, evidence } of edges) {
    links.add([{ from: endsOf(to), on: endsOf(from) }], "diagram", evidence);
  }
}

/** The nodes inside each subgraph, all of which an arrow to or from it means. */
function subgraphsIn(lines: readonly Line[]): Map<string, Set<string>> {
  const subgraphs = new Map<string, Set<string>>();
  const open: Set<string>[] = [];
  for (const { text } of lines) {
    const id = /^subgraph ([^\s[]+)/.exec(text)?.[1];
    if (id) {
      const nodes = new Set<string>();
      subgraphs.set(id, nodes);
      open.push(nodes);
    } else if (/^end;?$/.test(text)) open.pop();
    else {
      const named = new Map<string, string>();
      edgesIn(text, named);
      for (const nodes of open.slice(-MAX_DEPTH)) for (const node of named.keys()) nodes.add(node);
    }
  }
  return subgraphs;
}

/** Adds every node that it meets to `labels`, with an empty label until it has one. */
function edgesIn(text: string, labels: Map<string, string>): Omit<Edge, "evidence">[] {
  if (NOT_A_NODE.test(text)) return [];
  const edges: Omit<Edge, "evidence">[] = [];
  let step: string[] = [];
  for (let at = 0; at < text.length; ) {
    NODE.lastIndex = at;
    const [node, id = "", label] = NODE.exec(text) ?? [];
    if (!node) break;
    labels.set(id, label || (labels.get(id) ?? ""));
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
