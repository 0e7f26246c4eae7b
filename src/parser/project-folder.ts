import { error, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import type { Name } from '../syntax/definitions.js';
import { at, child, type TreeNode } from '../syntax/tree.js';
import { entriesOf, nameOf } from './nodes.js';

const KEY = 'opera.ansible_project';

/** The folder that a file's metadata names as its Ansible project. */
export function readProjectFolder(tree: TreeNode, report: (diagnostic: Diagnostic) => void): Name | undefined {
  const metadata = child(tree, 'metadata');
  for (const { key } of entriesOf(metadata).filter(({ key }) => key.text.startsWith('opera.') && key.text !== KEY)) {
    const hint = suggest(key.text, [KEY]) ?? 'It may belong on a node type or a node template.';
    report(at(key, warning('unknown-metadata', `The metadata key '${key.text}' has no effect here.`, hint)));
  }
  const value = child(metadata, KEY);
  const folder = nameOf(value);
  if (value && !folder?.text)
    report(at(value, error('bad-metadata', `'${KEY}' must name a folder.`, "Write '.' for the template's own.")));
  return folder?.text ? folder : undefined;
}
