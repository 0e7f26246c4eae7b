import { attempt } from '../diagnostics/attempt.js';
import { OperaError, error } from '../diagnostics/diagnostic.js';
import type { SuppliedInput } from '../resolver/options.js';
import { decodeText } from '../source/text.js';
import { parseYaml, pasteHint } from '../source/yaml.js';
import { SourceText } from '../syntax/source-text.js';
import { at, isNull, type TreeNode } from '../syntax/tree.js';
import type { InputLayer } from './request.js';

/** The inputs of all layers, in order. Throws an `OperaError` if a file is not a YAML or JSON map. */
export function readInputLayers(layers: readonly InputLayer[]): SuppliedInput[] {
  return layers.flatMap((layer) => readInputLayer(layer) ?? []);
}

/** Unset for a blank file, which counts as no file, whereas `{}` gives inputs: none. */
export function readInputLayer(layer: InputLayer): SuppliedInput[] | undefined {
  switch (layer.kind) {
    case 'file':
      return readInputsFile(layer.name, layer.content);
    case 'text':
      return [{ ...layer, node: asYaml(layer.from, layer.text) }];
    case 'values':
      return layer.values.map(([name, value]) => ({
        kind: 'value',
        name,
        value,
        from: layer.from,
        optional: layer.optional,
      }));
  }
}

function readInputsFile(name: string, content: Uint8Array): SuppliedInput[] | undefined {
  const { tree } = parseYaml(decodeText(name, content, 'inputs'));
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
