import { UNSET } from '../../model/expression.js';
import type { NodeSpec, OutputMapping, RelationshipSpec, Spec } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import { ANY } from '../../values/schema.js';
import type { Context, Entity, Instance, InstanceOrLink, Link } from '../context.js';
import { outputAttribute } from '../expressions/lookups.js';
import { hostOf, isHandedDown } from '../instances/ends.js';
import { checkRequired } from '../instances/entities.js';
import { followed } from '../instances/links.js';
import { artifactsOf } from './artifacts.js';
import { fieldsOf } from './fields.js';
import type { Machines } from './machines.js';
import { operationsOf } from './operations.js';
import { metadataTexts, steeringOf } from './steering.js';

export function nodeSpecOf(instance: Instance, links: readonly Link[], machines: Machines, context: Context): NodeSpec {
  const { entity } = instance;
  const role = entity.scope.role === 'inventory' ? 'external' : instance.inner ? 'substituted' : 'managed';
  if (role !== 'external')
    checkRequired(entity, entity.name, context, 'error', (name) => entity.fed?.has(name) ?? false);
  const host = instance.host && !isHandedDown(instance, instance.host) ? hostOf(instance) : undefined;
  const machine = host && machines.below(instance);
  return {
    kind: 'node',
    id: instance.id,
    name: nameOf(instance),
    ...typeNamesOf(entity, context),
    role,
    ...(host && { host: host.id }),
    ...(machine && { machine: machine.id }),
    after: followed(instance, links).map(({ id }) => id),
    properties: fieldsOf(instance, 'property', context),
    attributes: fieldsOf(instance, 'attribute', context),
    operations: role === 'managed' ? operationsOf(instance, machines, context) : [],
    artifacts: role === 'managed' ? artifactsOf(instance, context) : [],
    metadata: metadataTexts(entity),
    steering: steeringOf(instance, context),
  };
}

export function relationshipSpecOf(link: Link, machines: Machines, context: Context): RelationshipSpec {
  const { id, entity, source, target, choice } = link;
  const requirement = choice.use.name;
  checkRequired(entity, entity.links ? entity.name : choice.use.span, context, 'error');
  return {
    kind: 'relationship',
    id,
    name: entity.links ? entity.name.text : `${nameOf(source)}-${requirement}-${nameOf(target)}`,
    ...typeNamesOf(entity, context),
    source: source.id,
    requirement,
    target: target.id,
    properties: fieldsOf(link, 'property', context),
    attributes: fieldsOf(link, 'attribute', context),
    operations: operationsOf(link, machines, context),
  };
}

function typeNamesOf({ type }: Entity, context: Context): Pick<Spec, 'type' | 'namesakes'> {
  if (!type) return { type: '' };
  return cached(context.shared.typeNames, type, () => {
    const { names } = context.types.hierarchy;
    const namesakes = names.namesakesOf(type.definition).map((other) => names.prefixedName(other));
    return { type: names.prefixedName(type.definition), ...(namesakes.length > 0 && { namesakes }) };
  });
}

/** Adds what backs the calls of `get_operation_output`, which are known only once everything is bound. */
export function withOperationOutputs<Kind extends Spec>(
  spec: Kind,
  instanceOrLink: InstanceOrLink,
  { bindingCache }: Context,
): Kind {
  const read = bindingCache.operationOutputs.get(instanceOrLink);
  if (!read) return spec;
  const mappingsOf = (operation: string): OutputMapping[] =>
    [...(read.get(operation) ?? [])].map((output) => ({
      output,
      instance: spec.id,
      attribute: { name: outputAttribute(operation, output) },
      path: [],
      optional: true,
    }));
  const hidden = [...read.keys()]
    .flatMap(mappingsOf)
    .map(({ attribute }) => ({ ...attribute, expression: UNSET, schema: ANY, hidden: true as const }));
  return {
    ...spec,
    attributes: [...spec.attributes, ...hidden],
    operations: spec.operations.map((each) => ({ ...each, outputs: [...each.outputs, ...mappingsOf(each.name)] })),
  };
}

export function nameOf({ entity: { scope, name } }: Instance): string {
  return scope.outer ? `${nameOf(scope.outer)}/${name.text}` : name.text;
}
