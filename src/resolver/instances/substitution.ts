import { LIMITS } from '../../diagnostics/limits.js';
import type { Expression, Slot } from '../../model/expression.js';
import { listed } from '../../support/words.js';
import type { Document, Mapping, SubstitutionMappings } from '../../syntax/definitions.js';
import { sameValue } from '../../values/meaning.js';
import { ANY } from '../../values/schema.js';
import { isOpaque, siteOf, type Context, type Instance, type TopologyScope } from '../context.js';
import { bindValue } from '../expressions/bind.js';
import { readData } from '../expressions/literals.js';
import { assignedNode, declarationOf, slotName, writtenNode } from '../expressions/slots.js';
import { sensitive } from '../expressions/typing.js';
import { isA } from '../types/hierarchy.js';
import type { DeclaredValues } from './declared.js';
import { filterTest, firstOf } from './filters.js';
import { hasDirective, openScope } from './topology-scopes.js';

/** Opens the topology that takes an instance's place, if it asks for one. */
export function substitute(instance: Instance, values: DeclaredValues, context: Context): TopologyScope | undefined {
  const { entity } = instance;
  const { report, options } = context;
  const asked = hasDirective(entity.template, 'substitute');
  // Before TOSCA 1.3 there was no directive: a node with no implementation was open to substitution.
  if (
    isOpaque(entity) ||
    !(asked || (/^1\.[012]$/.test(entity.scope.document.dialect) && !implementsAnything(instance)))
  ) {
    return undefined;
  }
  const around = enclosing(instance);
  const verdicts = verdictsOn(instance, values, context);
  const matches = verdicts.filter(({ miss }) => !miss).map(({ document }) => document);
  const chosen = matches.find((document) => !around.some((scope) => scope.document.file === document.file));
  if (chosen && (context.instances.size > LIMITS.instances || around.length > LIMITS.nestingDepth)) {
    const limits = `${LIMITS.instances} instances, nested ${LIMITS.nestingDepth} deep`;
    report.tooLarge(instance.entity.name, `Substitution takes the topology past the limit of ${limits}.`);
  }
  if (chosen) return open(chosen, instance, context);
  if (asked && matches.length > 0) {
    const cycle = around.slice(0, around.findIndex(({ document }) => document.file === matches[0]!.file) + 1);
    const members = [instance, ...cycle.slice(0, -1).map(({ outer }) => outer!)].reverse();
    const names = members.map((each) => `${each.entity.label} in ${each.entity.scope.document.file}`);
    report.error(entity.name, 'cycle', `There is a cycle of substitutions: ${listed(names)}.`);
  } else if (asked) {
    const misses = verdicts.map(({ document, miss }) => `for ${document.file} it ${miss}`);
    const message = `No template substitutes ${entity.label} (${entity.type!.name})${misses.length > 0 ? `: ${listed(misses, '; ')}` : ''}.`;
    const hint = 'Import a template with substitution_mappings for this type, or give one with --substitute.';
    report[options.allowDangling ? 'warn' : 'errorUnlessLenient'](entity.name, 'no-substitute', message, hint);
  }
  return undefined;
}

export function canBeSubstituted(instance: Instance, values: DeclaredValues, context: Context): boolean {
  return !isOpaque(instance.entity) && verdictsOn(instance, values, context).some(({ miss }) => !miss);
}

function verdictsOn(
  instance: Instance,
  values: DeclaredValues,
  context: Context,
): { document: Document; miss?: string }[] {
  return candidatesOf(context)
    .filter((document) =>
      isA(context.types.hierarchy.find('node', mappingsOf(document).nodeType), instance.entity.type!),
    )
    .map((document) => ({ document, miss: missOf(mappingsOf(document), instance, values, context) }));
}

/** Those given with `--substitute` come before the imported ones. */
function candidatesOf({ definitions, shared }: Context): readonly Document[] {
  shared.substitutes ??= [...definitions.substitutes, definitions.template].flatMap(({ documents }) =>
    documents.filter(({ topology }) => topology?.substitution),
  );
  return shared.substitutes;
}

function mappingsOf(document: Document): SubstitutionMappings {
  return document.topology!.substitution!;
}

function missOf(
  mappings: SubstitutionMappings,
  instance: Instance,
  values: DeclaredValues,
  context: Context,
): string | undefined {
  const differs = ({ name, value }: Mapping): string | undefined => {
    const schema = instance.entity.shape.properties.get(name.text)?.schema;
    const actual = value && schema && values.slot(instance, 'property', { name: name.text });
    const same = !actual || actual.kind === 'unknown' || sameValue(actual, readData(value, schema), schema);
    return same ? undefined : `has another value for '${name.text}' than the mapping fixes`;
  };
  const miss = mappings.filter && filterTest(instance, values, context, 'reason')(mappings.filter, instance);
  return miss ?? firstOf(mappings.properties, differs);
}

/** The scopes around an instance, nearest first. */
function enclosing(instance: Instance): TopologyScope[] {
  const { scope } = instance.entity;
  return [scope, ...(scope.outer ? enclosing(scope.outer) : [])];
}

function implementsAnything({ entity }: Instance): boolean {
  return [...entity.interfaces.values()].some(({ operations }) =>
    [...operations.values()].some((each) => each.implementation),
  );
}

/** A property feeds the input or inner property that it is mapped to, or else, before TOSCA 2.0, the input of its own name. */
function open(document: Document, outer: Instance, context: Context): TopologyScope {
  const scope = openScope(document, 'inner', context, outer);
  const { entity } = outer;
  if (implementsAnything(outer)) {
    context.report.ignored(
      entity.name,
      `${entity.label} is substituted by ${document.file}, so its own operations do not run.`,
    );
  }
  const valueOf = (slot: Slot, given = writtenNode): Expression | undefined => {
    if (!given(entity, 'property', slot) && !entity.fed?.has(slotName(slot))) return undefined;
    const read = { kind: 'property', instance: outer.id, ...slot } as const;
    return declarationOf(entity, 'property', slot)?.schema.sensitive ? sensitive(read) : read;
  };
  const mappings = mappingsOf(document).properties;
  for (const [name, input] of scope.inputs) {
    const mapping = mappings.find(({ target }) => target.length === 1 && target[0]!.text === name);
    const { owner } = mapping ?? {};
    if (owner?.kind === 'relationship')
      input.fed = bindValue(owner.read, ANY, 'this mapping', siteOf(outer, context)).expression;
    else if (mapping || document.dialect !== '2.0')
      input.fed = valueOf({ name: mapping?.name.text ?? name, ...(owner && { capability: owner.name.text }) });
  }
  if (document.dialect === '2.0') return scope;
  for (const { name, target } of mappings.filter((mapping) => mapping.target.length === 2)) {
    const [node, value] = [scope.nodes.get(target[0]!.text), valueOf({ name: name.text })];
    if (node && value) (node.fed ??= new Map()).set(target[1]!.text, value);
  }
  // Only what is assigned: an outer default must not hide the inner template's own value.
  for (const {
    name: { text: capability },
    target,
  } of mappingsOf(document).capabilities) {
    const node = scope.nodes.get(target[0]?.text ?? '');
    for (const name of entity.shape.capabilities.get(capability)?.properties.keys() ?? []) {
      const value = valueOf({ name, capability }, assignedNode);
      if (node && value) (node.fed ??= new Map()).set(slotName({ name, capability: target[1]?.text }), value);
    }
  }
  return scope;
}
