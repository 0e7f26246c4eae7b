import { attempt } from '../diagnostics/attempt.js';
import { OperaError, error } from '../diagnostics/diagnostic.js';
import type { SuppliedInput } from '../resolver/options.js';
import { decodeText } from '../source/text.js';
import { parseYaml, pasteHint } from '../source/yaml.js';
import { SourceText } from '../syntax/source-text.js';
import { at, isNull, type TreeNode } from '../syntax/tree.js';
import type { Path } from '../values/value.js';
import type { InputLayer, VaultOpener } from './request.js';
import { isVaulted, openVaultedFiles, openVaultedValues } from './vaults.js';

const WHOLE: readonly Path[] = [[]];

/**
 * The inputs of each layer, decrypted. A blank file has none, and counts as no file, whereas `{}` gives an empty list.
 * Throws an `OperaError` if a file is not a YAML or JSON map, or cannot be decrypted.
 */
export async function readInputLayers(
  layers: readonly InputLayer[],
  open: VaultOpener,
): Promise<(SuppliedInput[] | undefined)[]> {
  const texts = layers.map((layer) =>
    layer.kind === 'file' ? decodeText(layer.name, layer.content, 'inputs') : layer,
  );
  const opened = await openVaultedFiles(
    texts.filter((text) => text instanceof SourceText),
    open,
  );
  const read = texts.map((text) => {
    if (!(text instanceof SourceText)) return readSingles(text);
    const plain = opened.get(text);
    return plain ? readInputsFile(plain)?.map((input) => ({ ...input, secretPaths: WHOLE })) : readInputsFile(text);
  });
  const inTheClear = await openVaultedValues(
    read.flatMap((inputs) => inputs ?? []),
    open,
  );
  return read.map((inputs) => inputs?.map(inTheClear));
}

/** Whether a layer names an input, as far as can be told without decrypting it. */
export function givesInputs(layer: InputLayer): boolean {
  if (layer.kind !== 'file') return readSingles(layer).length > 0;
  const text = decodeText(layer.name, layer.content, 'inputs');
  return isVaulted(text) || (readInputsFile(text) ?? []).length > 0;
}

function readSingles(layer: Exclude<InputLayer, { kind: 'file' }>): SuppliedInput[] {
  if (layer.kind === 'text')
    return [{ ...layer, node: asYaml(layer.from, layer.text), secretPaths: layer.sensitive && WHOLE }];
  return layer.values.map(([name, value]) => ({
    kind: 'value',
    name,
    value,
    from: layer.from,
    optional: layer.optional,
  }));
}

function readInputsFile(source: SourceText): SuppliedInput[] | undefined {
  const { name } = source;
  const { tree } = parseYaml(source);
  if (isNull(tree)) return undefined;
  if (tree.kind === 'map') {
    return tree.entries.map(({ key, value }) => ({ kind: 'tree', name: key.text, from: name, key, node: value }));
  }
  const hint = pasteHint(tree.source) ?? "Write one 'name: value' on each line.";
  const problem = error('bad-inputs', `${name} must be a map of inputs.`, hint);
  throw new OperaError([at(tree, problem)]);
}

/** Text need not be YAML: that is a mistake only if its input turns out not to be textual. */
function asYaml(from: string, text: string): TreeNode | undefined {
  const parsed = attempt(() => parseYaml(new SourceText(from, text, 'inputs')));
  return parsed.ok ? parsed.value.tree : undefined;
}
