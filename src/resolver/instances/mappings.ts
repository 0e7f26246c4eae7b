import type { UnknownSubject } from '../../diagnostics/codes.js';
import type { Mapping, Name } from '../../syntax/definitions.js';
import { isOpaque, type Context, type Entity, type TopologyScope } from '../context.js';
import { readableNames } from '../expressions/slots.js';
import { isA } from '../types/hierarchy.js';
import { selectorsOf } from './ends.js';
import { checkFilter } from './filters.js';

/** Checks that both sides of each substitution mapping exist. */
export function checkMappings(scope: TopologyScope, context: Context): void {
  const { report, types } = context;
  const { mappings } = scope;
  const type = mappings && types.hierarchy.require('node', mappings.nodeType);
  if (!mappings || !type || type.broken) return;
  const shape = types.shapeOf(type);
  const expect = (name: Name, what: UnknownSubject, known: Iterable<string>, owner?: string): boolean => {
    const names = [...known];
    if (!names.includes(name.text)) report.unknown(name, what, names, owner);
    return names.includes(name.text);
  };
  const checkOwned = (name: Name, owner: NonNullable<Mapping['owner']>, what: UnknownSubject): void => {
    if (
      owner.kind !== 'capability' ||
      !expect(owner.name, 'capability', shape.capabilities.keys(), `the type '${type.name}'`)
    )
      return;
    const { properties, attributes } = shape.capabilities.get(owner.name.text)!;
    expect(
      name,
      what,
      [...properties.keys(), ...(what === 'attribute' ? attributes.keys() : [])],
      `the capability '${owner.name.text}'`,
    );
  };
  const check = (
    all: readonly Mapping[],
    what: UnknownSubject,
    declared: Iterable<string>,
    inner: (node: Entity) => Iterable<string>,
    lone?: { what: UnknownSubject; names: readonly string[] },
  ): void => {
    const names = [...declared];
    for (const mapping of all) {
      const { name, target, value, owner } = mapping;
      const [first, second] = target;
      if (owner) checkOwned(name, owner, what);
      else if (what !== 'requirement') expect(name, what, names, `the type '${type.name}'`);
      else if (!names.includes(name.text)) {
        // NFV descriptors often map more links than their type declares. Nothing can be bound to those.
        const message = `The type '${type.name}' has no requirement '${name.text}'.`;
        report.errorUnlessLenient(name, 'unknown-requirement', message, report.suggest(name.text, names));
      }
      if (what === 'requirement' && selectorsOf(mapping, scope).length > 0) continue;
      if (!first && !value)
        report.ignored(name, `The ${what} '${name.text}' is mapped to no node, so this has no effect.`);
      else if (first && !second && lone) expect(first, lone.what, lone.names);
      else if (first && (!second || target.length > 2)) {
        report.error(first, 'bad-mapping', `The ${what} '${name.text}' must be mapped to [node template, ${what}].`);
      } else if (first && second) {
        const node = scope.nodes.get(first.text);
        if (!node) report.unknown(first, 'node template', scope.nodes.keys());
        else if (!isOpaque(node)) expect(second, what, inner(node), node.label);
      }
    }
  };
  checkFilter(mappings.filter, scope, context);
  const inputs = { what: 'input' as const, names: [...scope.inputs.keys()] };
  const outputs = {
    what: 'output' as const,
    names: scope.parts.flatMap((part) => part.outputs.map(({ name }) => name.text)),
  };
  check(mappings.properties, 'property', shape.properties.keys(), (node) => node.shape.properties.keys(), inputs);
  check(mappings.attributes, 'attribute', shape.attributes.keys(), (node) => readableNames(node, 'attribute'), outputs);
  check(mappings.capabilities, 'capability', shape.capabilities.keys(), (node) => node.shape.capabilities.keys());
  check(mappings.requirements, 'requirement', shape.requirements.keys(), (node) => node.shape.requirements.keys());

  for (const { name, target } of mappings.capabilities) {
    const wanted = shape.capabilities.get(name.text)?.type;
    const given = scope.nodes.get(target[0]?.text ?? '')?.shape.capabilities.get(target[1]?.text ?? '')?.type;
    if (!wanted || !given || isA(given, wanted)) continue;
    report.errorUnlessLenient(
      target[1],
      'bad-mapping',
      `The capability '${name.text}' is a ${wanted.name}, but is mapped to a ${given.name}.`,
    );
  }
  for (const { name } of mappings.interfaces) {
    report.ignored(
      name,
      `The interface '${name.text}' is not mapped to workflows: the inner nodes run their own lifecycles.`,
    );
  }
}
