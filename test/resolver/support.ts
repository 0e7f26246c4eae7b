import { join } from 'node:path';
import { expect } from 'vitest';
import type { Diagnostic } from '../../src/diagnostics/diagnostic.js';
import { evaluate } from '../../src/functions/evaluate.js';
import { load } from '../../src/loader/load.js';
import type { LoadRequest } from '../../src/loader/request.js';
import { findSlot, type Expression, type Read } from '../../src/model/expression.js';
import type { Spec, Topology } from '../../src/model/topology.js';
import { formatJson } from '../../src/values/json.js';
import { string, type Value } from '../../src/values/value.js';
import { HEADER, folderWith, refusalsOf, requestFor } from '../loader/support.js';

export interface Setting extends Partial<Omit<LoadRequest, 'inputs' | 'substitutes' | 'inventory'>> {
  /** Further files. Those that are not playbooks or scripts get the version line. */
  readonly files?: Record<string, string>;
  /** The text of an inputs file. */
  readonly inputs?: string;
  readonly substitutes?: readonly string[];
  readonly inventory?: string;
}

function loadWith(template: string, { files = {}, inputs, substitutes = [], inventory, ...rest }: Setting) {
  const all = Object.entries({ 'service.yaml': template, ...files });
  const folder = folderWith({
    'run.yml': '[]',
    ...Object.fromEntries(
      all.map(([path, text]) => [
        path,
        path.endsWith('.yaml') && !text.startsWith('tosca_definitions') ? HEADER + text : text,
      ]),
    ),
  });
  const at = (path: string) => ({ path: join(folder, path) });
  return load(
    requestFor(join(folder, 'service.yaml'), {
      inputs: inputs === undefined ? [] : [{ kind: 'file', name: 'inputs.yaml', content: Buffer.from(inputs) }],
      substitutes: substitutes.map(at),
      inventory: inventory === undefined ? undefined : at(inventory),
      ...rest,
    }),
  );
}

export async function topologyOf(template: string, setting: Setting = {}): Promise<Topology> {
  return (await loadWith(template, setting)).topology;
}

export async function warningsOf(template: string, setting: Setting = {}): Promise<string> {
  return shown((await loadWith(template, setting)).warnings);
}

/** The errors as a user would read them. Fails the test if there are none. */
export async function errorsOf(template: string, setting: Setting = {}): Promise<string> {
  const errors = (await refusalsOf(() => loadWith(template, setting))).filter(({ severity }) => severity === 'error');
  expect(errors).not.toEqual([]);
  return shown(errors);
}

function shown(diagnostics: readonly Diagnostic[]): string {
  return diagnostics
    .map(({ message, hint, location }) => `${location?.line}: ${message} ${hint ?? ''} | ${location?.excerpt ?? ''}`)
    .join('\n');
}

/** A template with these node templates, and with any further sections of the topology. */
export function nodes(templates: string, sections = ''): string {
  return `\ntopology_template: { node_templates: { ${templates.trim()} }${sections && `, ${sections.trim()}`} }\n`.replace(
    /(?<!^)\n(?!$)/g,
    '\n ',
  );
}

export function specOf(topology: Topology, id: string): Spec {
  const spec = [...topology.nodes, ...topology.relationships].find((each) => each.id === id);
  if (!spec) throw new Error(`no instance ${id}`);
  return spec;
}

export const idsOf = (specs: readonly { id: string }[]): string[] => specs.map(({ id }) => id);

/** Evaluates against the declared values. An attribute that declares none reads as `<instance.name>`. */
export function valueIn(topology: Topology, expression: Expression): Value | undefined {
  const read = (slot: Read): Value | undefined => {
    const { attributes, properties } = specOf(topology, slot.instance);
    const field = (slot.kind === 'attribute' && findSlot(attributes, slot)) || findSlot(properties, slot);
    const value = field && valueIn(topology, field.expression);
    return value ?? (slot.kind === 'attribute' ? string(`<${slot.instance}.${slot.name}>`) : undefined);
  };
  return evaluate(expression, { read });
}

export function json(topology: Topology, expression: Expression): string | undefined {
  const value = valueIn(topology, expression);
  return value && formatJson(value);
}

export function property(topology: Topology, instance: string, name: string): string | undefined {
  return json(topology, { kind: 'property', instance, name });
}

export function output(topology: Topology, name: string): string | undefined {
  return json(topology, topology.outputs.find((each) => each.name === name)!.expression);
}

/** The inputs of one operation, as JSON texts. */
export function inputsOf(topology: Topology, instance: string, operation: string): Record<string, string | undefined> {
  const { inputs } = specOf(topology, instance).operations.find(({ name }) => name === operation)!;
  return Object.fromEntries(inputs.map(({ name, expression }) => [name, json(topology, expression)]));
}
