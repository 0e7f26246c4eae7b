import type { Graph, GraphNode, Standing } from '../../engine/graph-view.js';
import { oneLine } from '../render/words.js';
import { COLOURS, TEXT, allNodes, captionOf, keysOf, legendOf } from './style.js';

/** Labels are read as Markdown and HTML, so all but plain characters become entity codes. */
const escape = (text: string): string =>
  oneLine(text).replace(
    /[^\p{L}\p{N} ._\u00b7-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu,
    (character) => `#${character.codePointAt(0)};`,
  );

const classOf = (standing: Standing): string => standing.replace(' ', '_');

export function renderMermaid(graph: Graph): string {
  const keys = keysOf(graph);
  const nodes = allNodes(graph.roots);
  const legend = legendOf(graph);

  const box = (node: GraphNode, indent: string): string[] => {
    const [key, name, caption] = [keys.get(node.id), escape(node.id), escape(captionOf(node))];
    if (node.guests.length === 0) return [`${indent}${key}("<b>${name}</b><br>${caption}")`];
    // A subgraph's title has room for one line.
    return [
      `${indent}subgraph ${key}["<b>${name}</b> ${caption}"]`,
      ...node.guests.flatMap((guest) => box(guest, `${indent}  `)),
      `${indent}end`,
    ];
  };
  const arrows = graph.edges.flatMap(({ source, target, requirement, standing }, index) => {
    const label = escape(standing ? `${requirement} · ${standing}` : requirement);
    return [
      `  ${keys.get(source)} ${standing === 'delete' ? '-.->' : '-->'}|"${label}"| ${keys.get(target)}`,
      ...(standing ? [`  linkStyle ${index} stroke:${COLOURS[standing].line}`] : []),
    ];
  });
  const key = legend.map((standing) => `    key_${classOf(standing)}["${standing}"]`);
  const classes = legend.flatMap((standing) => {
    const [{ fill, line }, name] = [COLOURS[standing], classOf(standing)];
    const members = nodes.filter((node) => node.standing === standing).map(({ id }) => keys.get(id));
    return [
      `  classDef ${name} fill:${fill},stroke:${line},color:${TEXT}${standing === 'delete' ? ',stroke-dasharray:4' : ''}`,
      `  class ${[...members, `key_${name}`].join(',')} ${name}`,
    ];
  });

  return [
    'flowchart LR',
    ...graph.roots.flatMap((node) => box(node, '  ')),
    ...arrows,
    ...(key.length > 0 ? ['  subgraph legend["Legend"]', ...key, '  end', '  style legend fill:none'] : []),
    ...classes,
  ].join('\n');
}
