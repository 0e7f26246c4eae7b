import type { Graph, GraphNode, Standing } from '../../engine/graph-view.js';

export interface Colours {
  readonly fill: string;
  readonly line: string;
}

// Text always lies on a pale fill or is a middle grey, so a picture reads on light and on dark pages.
export const TEXT = '#1f2328';
export const FAINT_TEXT = '#57606a';
export const EDGE = '#737d88';

const GREEN = { fill: '#dafbe1', line: '#2da44e' };
const YELLOW = { fill: '#fff8c5', line: '#bf8700' };
const RED = { fill: '#ffebe9', line: '#e5484d' };
const BLUE = { fill: '#ddf4ff', line: '#218bff' };
const GREY = { fill: '#f6f8fa', line: '#8c959f' };

/** In the legend's order. */
export const COLOURS: Readonly<Record<Standing, Colours>> = {
  create: GREEN,
  update: YELLOW,
  replace: { fill: '#fbefff', line: '#a475f9' },
  rebind: { fill: '#d3f9f5', line: '#12a594' },
  rename: BLUE,
  delete: RED,
  forget: BLUE,
  unchanged: GREY,
  started: GREEN,
  'in progress': YELLOW,
  error: RED,
  gone: RED,
  initial: GREY,
  external: { fill: '#fff1e5', line: '#e16f24' },
};

export const allNodes = (nodes: readonly GraphNode[]): GraphNode[] =>
  nodes.flatMap((node) => [node, ...allNodes(node.guests)]);

/** The standings that occur. */
export function legendOf({ roots, edges }: Graph): Standing[] {
  const used = new Set([...allNodes(roots), ...edges].map(({ standing }) => standing));
  return (Object.keys(COLOURS) as Standing[]).filter((standing) => used.has(standing));
}

/** Ids may be any text, so they appear only in labels, and each node goes by a key such as `n3`. */
export function keysOf({ roots }: Graph): Map<string, string> {
  return new Map(allNodes(roots).map(({ id }, index) => [id, `n${index}`]));
}

export const captionOf = ({ type, standing, notes }: GraphNode): string =>
  [type.replace(/^tosca\.nodes\./, ''), standing, ...notes].join(' · ');
