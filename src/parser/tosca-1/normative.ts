import { Budget } from '../../diagnostics/budget.js';
import type { NormativeType, TypeDefinition } from '../../syntax/definitions.js';
import { SourceText } from '../../syntax/source-text.js';
import type { ScalarNode, TreeNode } from '../../syntax/tree.js';
import type { Context } from '../nodes.js';
import { NORMATIVE_TYPES, type Data } from './normative-types.js';
import { readType } from './types.js';

const source = new SourceText('(normative types)', '', 'built-in');

/** Short names other than a type's name less its prefix: from the specification and from the 2.0 draft. */
const OTHER_SHORT_NAMES: Readonly<Record<string, readonly string[]>> = {
  'node.lifecycle.Standard': ['Standard', 'Lifecycle.Standard'],
  'relationship.Configure': ['Configure', 'Relationship.Configure'],
  'Implementation.Bash': ['Bash'],
  'Implementation.Python': ['Python'],
  template: ['Template'],
};

const context: Context = { dialect: '1.3', budget: new Budget(), report: unreachable, reference: unreachable };

export const normativeTypes: readonly NormativeType[] = NORMATIVE_TYPES.flatMap(([kind, prefix, types]) =>
  Object.entries(types).map(([heading, body]): NormativeType => {
    const [name = '', parent = 'Root'] = heading.split(' < ');
    const aliases = aliasesOf(prefix, name);
    let definition: TypeDefinition | undefined;
    const read = (): TypeDefinition => {
      const tree = treeOf(name === 'Root' ? body : { derived_from: prefix + parent, ...body });
      return { ...readType(context, kind, scalar(prefix + name), tree), aliases };
    };
    return { kind, names: [...aliases, prefix + name], read: () => (definition ??= read()) };
  }),
);

function aliasesOf(prefix: string, name: string): string[] {
  const last = /^(?:network|Storage)\.(.*)/.exec(name)?.[1];
  const short = [name, ...(last ? [last] : []), ...(OTHER_SHORT_NAMES[name] ?? [])];
  // Before 1.2, the storage types were directly under `tosca.nodes`.
  const older = last && name.startsWith('Storage.') ? [prefix + last] : [];
  return [...short, ...short.map((alias) => `tosca:${alias}`), ...older];
}

function scalar(value: string | number | boolean): ScalarNode {
  const core = typeof value === 'string' ? 'string' : typeof value === 'number' ? 'integer' : 'boolean';
  return { kind: 'scalar', source, start: 0, end: 0, text: String(value), quoted: false, core };
}

function treeOf(data: Data): TreeNode {
  if (typeof data !== 'object') return scalar(data);
  if (Array.isArray(data)) return { kind: 'list', source, start: 0, end: 0, items: data.map(treeOf) };
  const entries = Object.entries(data).map(([key, value]) => ({ key: scalar(key), value: treeOf(value) }));
  return { kind: 'map', source, start: 0, end: 0, entries };
}

function unreachable(): never {
  throw new Error('the normative types name no file and hold no mistake');
}
