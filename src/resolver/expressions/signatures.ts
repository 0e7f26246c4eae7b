import type { FunctionName } from './literals.js';

interface Signature {
  readonly usage: string;
  readonly min: number;
  readonly max?: number;
  /** How many of the first arguments are names. */
  readonly names?: number;
}

export const SIGNATURES: Record<FunctionName, Signature> = {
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
