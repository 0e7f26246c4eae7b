import type { Binding, DeployedNode } from '../model/topology.js';
import type { ScalarNode, TreeNode } from '../syntax/tree.js';
import type { Path, Value } from '../values/value.js';

/** A value for one input, from outside the template. */
export type SuppliedInput = {
  readonly name: string;
  /** Where it came from, for messages: a file's name, `--input`, a variable's name. */
  readonly from: string;
  /** Dropped without a word if the template declares no such input. */
  readonly optional?: true;
  /** The parts that are sensitive whatever the template says. The empty path is the whole. */
  readonly secretPaths?: readonly Path[];
} &
  /** An entry of an inputs file. The declared type decides how it is read; where it cannot, YAML 1.1 does. */
  (
    | { readonly kind: 'tree'; readonly node: TreeNode; readonly key?: ScalarNode }
    /** Taken as it is for a textual type. Otherwise `node`, the same text read as YAML, is used if it could be read. */
    | { readonly kind: 'text'; readonly text: string; readonly node?: TreeNode }
    /** Typed already, by an earlier run or by a program. */
    | { readonly kind: 'value'; readonly value: Value }
  );

/** `LoadRequest` describes the fields that the two share. */
export interface ResolveOptions {
  readonly purpose: 'validate' | 'deploy';
  /** In layers: a later one overrides an earlier one of the same name. */
  readonly inputs: readonly SuppliedInput[];
  /** Whether the user gave inputs, if only an empty map. Optional ones do not count. */
  readonly inputsGiven: boolean;
  /** Required inputs that have no value get null. */
  readonly fillsMissingInputs?: true;
  readonly inputsJinja?: boolean;
  readonly lenient: boolean;
  readonly allowDangling: boolean;
  readonly bindings: readonly Binding[];
  readonly deployedNodes?: readonly DeployedNode[];
}
