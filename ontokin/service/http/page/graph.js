// Draws a small directed graph: dagre lays it out, and each node is a link.
import { h } from "./dom.js";

const LONGEST = 34;
const shortened = (text) => (text.length > LONGEST ? `${text.slice(0, LONGEST - 1)}…` : text);

// Nodes have id, label, href, and perhaps detail and stressed. Edges are [general, specific].
export function drawing(title, nodes, edges, direction = "TB") {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: direction, nodesep: 16, ranksep: 26, marginx: 4, marginy: 4 });
  const key = new Map(nodes.map((node, place) => [node.id, `n${place}`]));
  for (const node of nodes.toReversed()) {
    const width = 24 + Math.max(shortened(node.label).length * 8, shortened(node.detail ?? "").length * 6);
    graph.setNode(key.get(node.id), { width, height: node.detail ? 44 : 30, node });
  }
  for (const [from, to] of edges.toReversed()) graph.setEdge(key.get(from), key.get(to), {});
  dagre.layout(graph);
  const line = (edge) => h("polyline", { points: graph.edge(edge).points.map(({ x, y }) => `${x},${y}`).join(" ") });
  const box = ({ x, y, width, height, node }) =>
    h("svg:a", { href: node.href, class: node.stressed && "stressed" },
      h("svg:title", {}, [node.label, node.detail].filter(Boolean).join("\n")),
      h("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 6 }),
      h("text", { x, y: y + (node.detail ? -2 : 5) }, shortened(node.label)),
      node.detail && h("text", { x, y: y + 14, class: "detail" }, shortened(node.detail)));
  const { width, height } = graph.graph();
  const picture = h("svg", { width, height, role: "group", "aria-label": title },
    graph.edges().map(line), graph.nodes().map((name) => box(graph.node(name))));
  return h("div", { class: "scrolls" }, picture);
}
