import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { at, child, type Span, type TreeNode } from '../../syntax/tree.js';
import { validate } from '../generated/grammar-2.js';
import { checkGrammar, type Grammar } from '../grammar.js';
import { entriesOf, keyOf } from '../nodes.js';

interface Habit {
  /** The keynames that take its place. It is read as the one that is allowed where it stands. */
  readonly becomes?: readonly string[];
  readonly hint: string;
}

const renamed = (key: string): Habit => ({ becomes: [key], hint: `In TOSCA 2.0, write '${key}'.` });

/** The keynames of TOSCA 1.3 that 2.0 spells otherwise. */
const HABITS = new Map<string, Habit>([
  ['topology_template', { hint: "In TOSCA 2.0 it is 'service_template', and a file has only one." }],
  ['constraints', { hint: "In TOSCA 2.0, write 'validation', as in 'validation: { $greater_than: [$value, 0] }'." }],
  [
    'occurrences',
    {
      becomes: ['count_range'],
      hint: "In TOSCA 2.0, a requirement definition has 'count_range', a node template or requirement assignment has 'count', and 'allocation' limits a capability.",
    },
  ],
  ['preconditions', { hint: "In TOSCA 2.0, write 'precondition', with one boolean expression." }],
  ['target_filter', { hint: "In TOSCA 2.0, narrow the policy's 'targets', or write a 'condition'." }],
  ['instance_count', renamed('count')],
  ['valid_source_types', renamed('valid_source_node_types')],
  ['valid_target_types', renamed('valid_capability_types')],
  ['namespace_prefix', renamed('namespace')],
  ['file', renamed('url')],
]);

/** Reports every breach of TOSCA 2.0's grammar, and gives the tree to read. */
export function checkFile(written: TreeNode, report: (problem: Diagnostic) => void): TreeNode {
  const problem = (span: Span | undefined, message: string, hint?: string): void =>
    span && report(at(span, error('grammar', message, hint)));
  const respell: Grammar['respell'] = (key, isOpen) => {
    const habit = HABITS.get(key.text);
    const becomes = habit?.becomes?.find(isOpen);
    if (!habit || (key.text === 'file' && !becomes)) return undefined;
    report(at(key, error('unknown-key', `'${key.text}' is a keyname of TOSCA 1.3.`, habit.hint)));
    return becomes === undefined ? 'dropped' : { key: becomes };
  };
  const tree = checkGrammar(written, { validate, respell }, report);
  const version = keyOf(tree, 'tosca_definitions_version');
  if (version !== entriesOf(tree)[0]?.key)
    problem(version, "'tosca_definitions_version' must be the first key of the file.");
  if (child(tree, 'service_template')) {
    problem(
      keyOf(tree, 'profile'),
      "A profile cannot have a 'service_template'.",
      'Put it in a file that imports the profile.',
    );
  }
  for (const { key, value } of entriesOf(child(tree, 'dsl_definitions'))) {
    // The tree keeps no anchors, but one stands between its key and its value.
    if (key.source.text.slice(key.end, Math.max(key.end, value.start)).includes('&')) continue;
    problem(key, `'${key.text}' has no anchor, so nothing can use it.`, `Write '${key.text}: &name'.`);
  }
  return tree;
}
