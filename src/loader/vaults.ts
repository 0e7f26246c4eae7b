import type { SuppliedInput } from '../resolver/options.js';
import { decodeText } from '../source/text.js';
import type { SourceText } from '../syntax/source-text.js';
import { locate, type ScalarNode, type TreeNode } from '../syntax/tree.js';
import type { Path } from '../values/value.js';
import type { Vaulted } from './request.js';

type Open = (vaulted: readonly Vaulted[]) => Promise<Uint8Array[]>;

/** Whether `ansible-vault` encrypted a file as a whole. */
export const isVaulted = ({ text }: SourceText): boolean => text.startsWith('$ANSIBLE_VAULT;');

/** The plain text of each file that is encrypted. Ansible starts once for all of them. */
export async function openVaultedFiles(files: readonly SourceText[], open: Open): Promise<Map<SourceText, SourceText>> {
  const vaulted = files.filter(isVaulted);
  const opened =
    vaulted.length > 0 ? await open(vaulted.map((file) => ({ text: file.text, location: file.locate(0, 0) }))) : [];
  return new Map(vaulted.map((file, index) => [file, decodeText(file.name, opened[index]!, 'inputs')]));
}

/** Gives a function that puts an input's `!vault` values in the clear, as secret text. */
export async function openVaultedValues(
  inputs: readonly SuppliedInput[],
  open: Open,
): Promise<(input: SuppliedInput) => SuppliedInput> {
  const vaulted = [...new Set(inputs.flatMap(vaultedIn).map(([node]) => node))];
  if (vaulted.length === 0) return (input) => input;
  const opened = await open(vaulted.map((node) => ({ text: node.text, location: locate(node) })));
  const texts = new Map(vaulted.map((node, index) => [node, Buffer.from(opened[index]!).toString()]));
  const inTheClear = (node: TreeNode): TreeNode => {
    if (node.kind === 'scalar') return node.vaulted ? { ...node, text: texts.get(node)! } : node;
    if (node.kind === 'list') return { ...node, items: node.items.map(inTheClear) };
    return { ...node, entries: node.entries.map(({ key, value }) => ({ key, value: inTheClear(value) })) };
  };
  return (input) => {
    const paths = vaultedIn(input).map(([, path]) => path);
    if (paths.length === 0 || input.kind === 'value' || !input.node) return input;
    return { ...input, node: inTheClear(input.node), secretPaths: [...(input.secretPaths ?? []), ...paths] };
  };
}

function vaultedIn(input: SuppliedInput): [ScalarNode, Path][] {
  const find = (node: TreeNode, path: Path): [ScalarNode, Path][] => {
    if (node.kind === 'scalar') return node.vaulted ? [[node, path]] : [];
    if (node.kind === 'list') return node.items.flatMap((item, index) => find(item, [...path, index]));
    return node.entries.flatMap(({ key, value }) => find(value, [...path, key.text]));
  };
  return input.kind !== 'value' && input.node?.source.text.includes('!vault') ? find(input.node, []) : [];
}
