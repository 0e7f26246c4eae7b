import type { Graph, GraphEdge, GraphNode } from '../../engine/graph-view.js';
import { oneLine } from '../render/words.js';
import { COLOURS, EDGE, FAINT_TEXT, TEXT, allNodes, captionOf, keysOf, legendOf } from './style.js';

const FONT = 'fontname="Helvetica"';

/** For an HTML-like label, in which Graphviz still expands escapes such as `\N`. */
const escape = (text: string): string =>
  oneLine(text)
    .replaceAll('\\', '\\\\')
    .replace(/[&<>"\]]/g, (character) => `&#${character.charCodeAt(0)};`);

export function renderDot(graph: Graph): string {
  const keys = keysOf(graph);
  const nodes = new Map(allNodes(graph.roots).map((node) => [node.id, node]));

  const box = (node: GraphNode, indent: string): string[] => {
    const { fill, line } = COLOURS[node.standing];
    const style = `style="rounded,filled${node.standing === 'delete' ? ',dashed' : ''}"`;
    const look = `label=<${labelOf(node)}>, ${style}, fillcolor="${fill}", color="${line}"`;
    if (node.guests.length === 0) return [`${indent}${keys.get(node.id)} [${look}]`];
    return [
      `${indent}subgraph cluster_${keys.get(node.id)} {`,
      `${indent}  graph [${look}, labelloc=t, margin=14]`,
      ...node.guests.flatMap((guest) => box(guest, `${indent}  `)),
      `${indent}}`,
    ];
  };
  // An edge cannot end at a cluster. It runs to a node inside, and is cut off at the border.
  const anchor = (node: GraphNode): string => (node.guests[0] ? anchor(node.guests[0]) : keys.get(node.id)!);
  const arrow = ({ source, target, requirement, standing }: GraphEdge): string => {
    const [tail, head] = [nodes.get(source)!, nodes.get(target)!];
    const look = [
      `label=< ${escape(standing ? `${requirement} · ${standing}` : requirement)} >`,
      ...(tail.guests.length > 0 ? [`ltail=cluster_${keys.get(source)}`] : []),
      ...(head.guests.length > 0 ? [`lhead=cluster_${keys.get(target)}`] : []),
      ...(standing ? [`color="${COLOURS[standing].line}"`] : []),
      ...(standing === 'delete' || tail.standing === 'delete' ? ['style=dashed'] : []),
    ];
    return `  ${anchor(tail)} -> ${anchor(head)} [${look.join(', ')}]`;
  };

  return [
    'digraph topology {',
    // From left to right, edges do not cross the clusters' titles.
    `  graph [rankdir=LR, compound=true, bgcolor=transparent, pad=0.15, nodesep=0.25, ${FONT}, fontsize=13, fontcolor="${TEXT}"]`,
    `  node [shape=box, margin="0.18,0.06", ${FONT}, fontsize=13, fontcolor="${TEXT}"]`,
    `  edge [color="${EDGE}", penwidth=1.3, arrowsize=0.8, ${FONT}, fontsize=11, fontcolor="${EDGE}"]`,
    ...graph.roots.flatMap((node) => box(node, '  ')),
    ...graph.edges.map(arrow),
    ...(nodes.size > 0 ? [`  graph [labelloc=b, label=<${legend(graph)}>]`] : []),
    '}',
  ].join('\n');
}

function labelOf(node: GraphNode): string {
  const caption = `<font point-size="10" color="${FAINT_TEXT}">${escape(captionOf(node))}</font>`;
  const rows = [`<b>${escape(node.id)}</b>`, caption].map((text) => `<tr><td>${text}</td></tr>`);
  return `<table border="0" cellspacing="0" cellpadding="1">${rows.join('')}</table>`;
}

function legend(graph: Graph): string {
  const cells = legendOf(graph).map((standing) => {
    const { fill, line } = COLOURS[standing];
    return `<td bgcolor="${fill}" color="${line}"><font point-size="10">${standing}</font></td>`;
  });
  return `<table border="0" cellborder="1" cellspacing="8" cellpadding="4"><tr>${cells.join('')}</tr></table>`;
}

export async function renderSvg(graph: Graph): Promise<string> {
  const { Graphviz } = await import('@hpcc-js/wasm-graphviz');
  const svg = (await Graphviz.load()).dot(renderDot(graph));
  // The layout is measured in Helvetica, so the first fallbacks are the fonts with the same widths.
  return svg.replace(/font-family="Helvetica[^"]*"/g, `font-family="Arial,'Liberation Sans',Helvetica,sans-serif"`);
}
