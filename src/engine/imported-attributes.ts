import { OperaError, error, hasErrors, refusal, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { readInputLayers } from '../loader/inputs.js';
import type { InputLayer } from '../loader/request.js';
import type { Field, NodeSpec } from '../model/topology.js';
import type { SlotValue } from '../records/record.js';
import { typeInput } from '../resolver/supplied.js';
import { vaultOpener } from './inputs.js';
import { environmentOf, warn, type CommonOptions } from './options.js';

const nameOf = ({ capability, name }: Field): string => (capability === undefined ? name : `${capability}.${name}`);

/** Reads each text by the type of the node's attribute or property of that name. */
export async function readAttributes(
  node: NodeSpec,
  texts: Readonly<Record<string, string>>,
  lenient: boolean,
  options: CommonOptions,
): Promise<SlotValue[]> {
  const declared = [...node.properties, ...node.attributes].filter(({ hidden }) => !hidden);
  const fields = new Map(declared.map((field) => [nameOf(field), field]));
  const layers = Object.entries(texts).map(([name, text]): InputLayer => ({
    kind: 'text',
    name,
    text,
    from: '--attribute',
  }));
  const supplied = (await readInputLayers(layers, vaultOpener(environmentOf(options)))).flatMap((read) => read ?? []);
  const problems: Diagnostic[] = [];
  const values = supplied.flatMap((given): SlotValue[] => {
    const field = fields.get(given.name);
    if (!field) {
      const hint = suggest(given.name, [...fields.keys()]);
      problems.push(error('unknown-attribute', `${node.id} has no attribute '${given.name}'`, hint));
      return [];
    }
    const typing = { purpose: 'deploy', lenient, inputsJinja: false } as const;
    const { value, diagnostics } = typeInput(given, field.schema, typing, 'attribute');
    problems.push(...diagnostics);
    return [{ name: field.name, capability: field.capability, value }];
  });
  if (hasErrors(problems)) throw new OperaError(problems);
  warn(options, problems);
  return values;
}

export function readGeneration(text = '1'): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw refusal('cannot-import', `opera_generation must be a whole number from 1 on, not '${text}'`);
}
