import { EvaluationError, callFunction } from '../../functions/table.js';
import { literal, type Call, type Expression } from '../../model/expression.js';
import type { MapNode, Span, TreeNode } from '../../syntax/tree.js';
import { ANY, type Schema } from '../../values/schema.js';
import { UNKNOWN, list, string, type Scalar } from '../../values/value.js';
import type { Bound, Site } from '../context.js';
import { isA } from '../types/hierarchy.js';
import { STRING } from '../types/primitives.js';
import { UNBOUND, typingAt } from './bind.js';
import { getInput } from './inputs.js';
import type { FunctionName } from './literals.js';
import { getArtifact, getOperationOutput } from './lookups.js';
import { getSlot } from './reads.js';
import { listOf, typeTree } from './typing.js';

interface Signature {
  readonly usage: string;
  readonly min: number;
  readonly max?: number;
  /** How many of the first arguments are names. */
  readonly names?: number;
}

const SIGNATURES: Record<FunctionName, Signature> = {
  concat: { usage: '[text, text, …]', min: 1 },
  join: { usage: '[list, delimiter]', min: 1, max: 2 },
  token: { usage: '[text, separators, index]', min: 3, max: 3 },
  get_input: { usage: "an input's name, or [input, key or index, …]", min: 1, names: 1 },
  get_property: { usage: '[node, property, key or index, …]', min: 2, names: 2 },
  get_attribute: { usage: '[node, attribute, key or index, …]', min: 2, names: 2 },
  get_artifact: { usage: '[node, artifact]', min: 2, max: 4, names: 2 },
  get_operation_output: { usage: '[node, interface, operation, output]', min: 4, max: 4, names: 4 },
  get_nodes_of_type: { usage: "a node type's name", min: 1, max: 1, names: 1 },
};

/** Binds a node that `isCall`. `destination` is the type of the place that it fills. */
export function bindCall(call: TreeNode, destination: Schema, site: Site): Bound {
  const { key, value } = (call as MapNode).entries[0]!;
  const name = key.text as FunctionName;
  const { usage, min, max = Infinity, names: nameCount = 0 } = SIGNATURES[name];
  const args = value.kind === 'list' ? value.items : nameCount === 1 ? [value] : [];
  const names = args.slice(0, nameCount).filter((argument) => argument.kind === 'scalar');
  if (args.length < min || args.length > max || names.length < nameCount) {
    site.context.report.error(key, 'bad-call', `The function ${name} takes ${usage}.`);
    return UNBOUND;
  }
  const { scope } = site;
  if (!scope) return UNBOUND;
  switch (name) {
    case 'get_input':
      return getInput(names[0]!, args.slice(1), destination, site, scope);
    case 'get_property':
    case 'get_attribute':
      return getSlot(name === 'get_property' ? 'property' : 'attribute', names[0]!, args.slice(1), site, scope);
    case 'get_artifact':
      return getArtifact(names, args[2], site, scope);
    case 'get_operation_output':
      return getOperationOutput(names, site, scope);
    case 'get_nodes_of_type': {
      const type = site.context.types.hierarchy.require('node', names[0]!);
      const nodes = [...scope.nodes.values()].filter((node) => type && !node.selects && isA(node.type, type));
      const ids = nodes.flatMap(({ instances }) => instances.map(({ id }) => authored(string(id))));
      return { expression: literal(list(ids)), schema: ANY };
    }
    default: {
      const bound = args.map((argument) => bindArgument(argument, site));
      return { expression: apply(name, bound, key, site), schema: STRING };
    }
  }
}

/** An argument of a text function, or a step of a path. A number keeps the spelling that it is written in. */
export function bindArgument(node: TreeNode, site: Site): Expression {
  if (node.kind === 'list') return listOf(node.items.map((item) => bindArgument(item, site)));
  if (node.kind === 'map' || node.core === 'null') return typeTree(node, ANY, 'an argument', typingAt(site));
  if (node.text !== 'INDEX' || node.quoted) return literal(authored(string(node.text)));
  const { self, scope } = site;
  if (self === 'any') return literal(UNKNOWN);
  const instance = self?.kind === 'relationship' ? self.source : (self ?? scope?.outer);
  if (instance) return literal(authored({ kind: 'integer', text: String(instance.index) }));
  site.context.report.error(node, 'bad-call', 'INDEX has no meaning outside a node or relationship.');
  return literal(UNKNOWN);
}

/** A call, or its result if the arguments are all known already. */
export function apply(name: Call['name'], args: readonly Expression[], span: Span, site: Site): Expression {
  if (args.some(({ kind }) => kind !== 'literal' && kind !== 'unset')) return { kind: 'call', name, args };
  const values = args.map((argument) => (argument.kind === 'literal' ? argument.value : undefined));
  try {
    return literal(callFunction(name, values));
  } catch (thrown) {
    if (!(thrown instanceof EvaluationError)) throw thrown;
    site.context.report.error(span, 'bad-call', `This cannot be evaluated: ${thrown.message}.`);
    return literal(UNKNOWN);
  }
}

export function authored(value: Scalar): Scalar {
  return { ...value, authored: true };
}
