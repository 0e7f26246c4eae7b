import { FUNCTIONS, type Tosca1Function } from '../../functions/table.js';
import { tosca2SpellingOf } from '../../functions/tosca-2.js';
import { UNSET, literal, type Expression, type Slot } from '../../model/expression.js';
import type { Name } from '../../syntax/definitions.js';
import { callOf, isTosca2, type MapNode, type TreeNode } from '../../syntax/tree.js';
import { holdsSecrets } from '../../values/conform.js';
import { describeType } from '../../values/form.js';
import { ANY, type Schema } from '../../values/schema.js';
import { UNKNOWN, isScalar, string } from '../../values/value.js';
import {
  siteOf,
  type Bound,
  type Context,
  type Entity,
  type Input,
  type Site,
  type SlotKind,
  type TopologyScope,
} from '../context.js';
import type { Marker } from '../secret-inputs.js';
import { BOOLEAN, PRIMITIVES, isCollection } from '../types/primitives.js';
import { fold } from './fold.js';
import { isEphemeral, noteSecretUse, wantsAllInputs } from './inputs.js';
import { isCall } from './literals.js';
import { getArtifact, getNodesOfType, getOperationOutput } from './lookups.js';
import { pick, type PathStep } from './paths.js';
import { getSlot } from './reads.js';
import { UNBOUND, apply, authored } from './results.js';
import { VALUES_PER_CALL, payForParts } from './size.js';
import { assignedNode, declarationOf, readableDeclaration, slotName, writtenNode } from './slots.js';
import { orUnknown, staticEvaluator } from './static.js';
import { isAssignable } from './strict-values.js';
import { bindTosca2Call, type Binder } from './tosca-2-calls.js';
import { fit, listOf, typeTree, type Typing } from './typing.js';

// A value may hold calls, and a call may copy in another value: an input's, a policy's or a group's. All of that
// recursion is here. The files beside this one find what a call names, and bind nothing themselves.

export function typingAt(site: Site, onCall?: (call: TreeNode, bound: Bound) => void): Typing {
  const { report, budget, types, bindingCache, shared } = site.context;
  return {
    report,
    budget,
    cache: shared.typing,
    declarations: types.schemas.fields,
    defer: (expression, schema, subject) => {
      const cannotFail = expression.kind === 'attribute' || (expression.kind === 'property' && schema === ANY);
      if (!cannotFail) bindingCache.checks.push({ expression, schema, subject });
    },
    validate: (expression, schema, subject) => {
      const clauses = types.schemas.validations
        .needingContext(schema)
        ?.map((each) => bindPredicate(each, { ...site, tested: schema }));
      if (clauses) bindingCache.checks.push({ expression, schema, subject, clauses });
    },
    key: (call) => bindKey(call, site),
    call: (call, schema) => {
      const given = bindCall(call, schema, site);
      // A list of servers stays a list when they are scaled down to one.
      const isEntry = schema.type === 'list' && given.schema.type !== 'list' && given.schema.type !== 'any';
      const bound = (isEntry && given.asList) || given;
      onCall?.(call, bound);
      // A value that is known is checked as it is. Of one that is still to come, there is only the type.
      const toCome = bound.expression.kind === 'literal' && bound.expression.value.kind === 'unknown';
      const isMisfit = isTosca2(call)
        ? !isAssignable(bound.schema, schema)
        : toCome && isCollection(bound.schema) && schema.type !== 'any' && !isCollection(schema);
      if (isMisfit) {
        const message = `This gives ${describeType(bound.schema)}, where ${describeType(schema)} is wanted.`;
        report.errorUnlessLenient(call, 'bad-value', message);
      }
      return bound.expression;
    },
  };
}

/** A written value as an expression. With no declared type, it has the type of what it reads. */
export function bindValue(node: TreeNode, schema: Schema, label: string, site: Site, mark?: Marker): Bound {
  let inferred = schema;
  const typing = typingAt(site, (call, bound) => {
    if (call === node && schema === ANY) inferred = bound.schema;
  });
  const expression = typeTree(node, schema, label, typing, mark);
  return { expression, schema: inferred };
}

/** Like `bindValue`, but a declared type gives way to a list or map that is read: Winery declares them all strings. */
export function bindOperationInput(node: TreeNode, declared: Schema, label: string, site: Site): Bound {
  if (declared.type !== 'string' || isTosca2(node) || !isCall(node, declared))
    return bindValue(node, declared, label, site);
  const bound = bindCall(node, declared, site);
  const yields = isCollection(bound.schema) && !declared.sensitive;
  if (yields)
    site.context.report.warn(node, 'wrong-type', `${label} is declared a string, but is given a list or map.`);
  const schema = yields ? bound.schema : declared;
  return { expression: fit(bound.expression, schema, { label, span: node }, typingAt(site), node), schema };
}

/** The value that a template, or else its type, gives a property or attribute. */
export function bindSlot(entity: Entity, kind: SlotKind, slot: Slot, site: Site): Expression {
  const declaration = declarationOf(entity, kind, slot);
  const assigned = assignedNode(entity, kind, slot);
  const node = assigned ?? declaration?.default;
  if (!declaration || !node) return UNSET;
  const label = assigned ? `the ${kind} '${slotName(slot)}' of ${entity.label}` : defaultLabel(slot.name);
  return bindValue(node, declaration.schema, label, site).expression;
}

/** A filter, condition or validation clause of TOSCA 2.0. */
export function bindPredicate(node: TreeNode, site: Site): Expression {
  // A clause is bound for each place, so whatever holds it is no constant.
  site.context.shared.typing.callsBound++;
  const { expression, schema } = bindOperand(node, BOOLEAN, site);
  if (isAssignable(schema, BOOLEAN)) return expression;
  const habit = node.kind === 'map' && !callOf(node) ? tosca2SpellingOf(node.entries[0]?.key.text ?? '') : undefined;
  const hint = habit ?? 'Write one boolean expression, such as { $equal: [a, b] }.';
  site.context.report.error(
    node,
    'bad-constraint',
    `This must be true or false, but is ${describeType(schema)}.`,
    hint,
  );
  return UNBOUND.expression;
}

/** An argument of a TOSCA 2.0 call, with the type of what it reads or is. */
function bindOperand(node: TreeNode, expected: Schema, site: Site): Bound {
  if (!callOf(node)) {
    const { expression } = bindValue(node, ANY, 'an argument', site);
    return { expression, schema: PRIMITIVES.get(node.kind === 'scalar' ? node.core : node.kind)! };
  }
  payForParts(VALUES_PER_CALL, { label: 'this call', span: node }, site.context);
  return bindCall(node, expected, site);
}

/** A key has to be known before anything runs, so the properties that it reads are copied in. */
function bindKey(call: TreeNode, site: Site): string | undefined {
  const { context } = site;
  const declared = staticEvaluator((read) => {
    const instance = context.instances.get(read.instance);
    if (read.kind === 'attribute' || !instance)
      context.report.error(
        call,
        'bad-call',
        "A map's key may read inputs and the properties of nodes, but no attribute.",
      );
    if (read.kind === 'attribute' || !instance) return undefined;
    const bind = (): Bound => ({
      expression: bindSlot(instance.entity, read.kind, read, siteOf(instance, context)),
      schema: ANY,
    });
    return fold(instance, slotName(read), call, site, bind).expression;
  });
  const value = orUnknown(declared, bindOperand(call, ANY, site).expression);
  if (isScalar(value) && !value.sensitive) return value.text;
  if (value?.kind !== 'unknown')
    context.report.error(call, 'bad-call', "A map's key must be a text or a number, and no secret.");
  return undefined;
}

function binderAt(site: Site, destination: Schema): Binder {
  return {
    value: (node, expected) => bindOperand(node, expected, site),
    text: (node) => bindArgument(node, site),
    input: (name, path, scope) => getInput(name, path, destination, site, scope),
    ofTemplate: (kind, subject, path, scope) => getSlotValue(kind, subject, path, site, scope),
    inPlace(link, asked, slot) {
      const { entity } = link;
      const kind = writtenNode(entity, asked, slot) || !declarationOf(entity, 'property', slot) ? asked : 'property';
      return fold(link.choice, `${slot.name} (${kind})`, entity.name, site, () => ({
        expression: bindSlot(entity, kind, slot, {
          ...siteOf(link, site.context),
          relationshipIndex: link === site.self ? site.relationshipIndex : undefined,
        }),
        schema: readableDeclaration(entity, kind, slot)!.schema,
      }));
    },
  };
}

function getSlotValue(
  kind: SlotKind,
  subject: Name,
  path: readonly PathStep[],
  site: Site,
  scope: TopologyScope,
): Bound {
  const found = getSlot(kind, subject, path, site, scope);
  if ('expression' in found) return found;
  return pick(bindOwned(found.owner, found.name, site, found.kind), path.slice(1), `'${found.name}'`, site);
}

export function defaultLabel(name: string): string {
  return `the default of '${name}'`;
}

/** Binds a node that `isCall`. `destination` is the type of the place that it fills. */
function bindCall(call: TreeNode, destination: Schema, site: Site): Bound {
  const final = callOf(call);
  if (final) return bindTosca2Call(final, destination, site, binderAt(site, destination));
  const { key, value } = (call as MapNode).entries[0]!;
  const name = key.text as Tosca1Function;
  const definition = FUNCTIONS[name];
  const [min, max] = definition.arity;
  const nameCount = definition.kind === 'lookup' ? definition.names : 0;
  const args = value.kind === 'list' ? value.items : nameCount === 1 ? [value] : [];
  const names = args.slice(0, nameCount).filter((argument) => argument.kind === 'scalar');
  if (args.length < min || args.length > max || names.length < nameCount) {
    site.context.report.error(key, 'bad-call', `The function ${name} takes ${definition.usage}.`);
    return UNBOUND;
  }
  const { scope } = site;
  if (!scope) return UNBOUND;
  const path = args.slice(1).map((node): PathStep => ({ node, bind: () => bindArgument(node, site) }));
  switch (name) {
    case 'get_input':
      return getInput(names[0]!, path, destination, site, scope);
    case 'get_property':
    case 'get_attribute':
      return getSlotValue(name === 'get_property' ? 'property' : 'attribute', names[0]!, path, site, scope);
    case 'get_artifact':
      return getArtifact(names, args[2], site, scope);
    case 'get_operation_output':
      return getOperationOutput(names, site, scope);
    case 'get_nodes_of_type':
      return getNodesOfType(names[0]!, site, scope);
    default: {
      const bound = args.map((argument) => bindArgument(argument, site));
      return { expression: apply(name, bound, key, site), schema: PRIMITIVES.get(definition.result) ?? ANY };
    }
  }
}

/** An argument of a text function, or a step of a path. A number keeps the spelling that it is written in. */
function bindArgument(node: TreeNode, site: Site): Expression {
  if (node.kind === 'list') return listOf(node.items.map((item) => bindArgument(item, site)));
  if (node.kind === 'map' || node.core === 'null') return typeTree(node, ANY, 'an argument', typingAt(site));
  if (node.text !== 'INDEX' || node.quoted || isTosca2(node)) return literal(authored(string(node.text)));
  const { self, scope } = site;
  if (self === 'any') return literal(UNKNOWN);
  const instance = self?.kind === 'relationship' ? self.source : (self ?? scope?.outer);
  if (instance) return literal(authored({ kind: 'integer', text: String(instance.index) }));
  site.context.report.error(node, 'bad-call', 'INDEX has no meaning outside a node or relationship.');
  return literal(UNKNOWN);
}

function getInput(name: Name, path: readonly PathStep[], destination: Schema, site: Site, scope: TopologyScope): Bound {
  const label = `the input '${name.text}'`;
  const parameter = site.parameters?.get(name.text);
  if (parameter) {
    return pick({ expression: { kind: 'parameter', name: name.text }, schema: parameter.schema }, path, label, site);
  }
  const input = scope.inputs.get(name.text);
  if (!input) {
    site.context.report.unknown(name, 'input', [...scope.inputs.keys(), ...(site.parameters?.keys() ?? [])]);
    return UNBOUND;
  }
  input.used = true;
  const whole = bindInput(input, site.context, scope);
  const part = pick(whole, path, label, site);
  if (holdsSecrets(destination)) noteSecretUse(input, part.schema, path, destination, site);
  return part;
}

export function bindDefault({ declaration }: Input, context: Context, scope: TopologyScope): Bound | undefined {
  const { name, schema, default: fallback } = declaration;
  const mark = context.secretInputs.known.markerOf(name);
  return fallback && bindValue(fallback, schema, `the default of the input '${name.text}'`, { context, scope }, mark);
}

export function bindInput(input: Input, context: Context, scope: TopologyScope): Bound {
  const { name, schema, required } = input.declaration;
  const site = { context, scope };
  return fold(scope.inputs, name.text, name, site, () => {
    const label = `the input '${name.text}'`;
    if (isEphemeral(input, scope)) return { expression: ephemeralOf(input, context, scope), schema };
    if (input.supplied) return { expression: literal(input.supplied), schema };
    if (input.fed) return { expression: fit(input.fed, schema, { label, span: name }, typingAt(site)), schema };
    const mayCome = required || (scope.role === 'main' && !wantsAllInputs(context));
    return bindDefault(input, context, scope) ?? { expression: mayCome ? literal(UNKNOWN) : UNSET, schema };
  });
}

function ephemeralOf(input: Input, context: Context, scope: TopologyScope): Expression {
  const { name, schema, required } = input.declaration;
  const fallback = bindDefault(input, context, scope)?.expression;
  if (fallback && fallback.kind !== 'literal')
    context.report.error(name, 'bad-value', `The default of the ephemeral input '${name.text}' must be a plain value.`);
  return {
    kind: 'ephemeral',
    name: name.text,
    schema,
    required,
    ...(fallback?.kind === 'literal' && { default: fallback.value }),
  };
}

export function bindOwned(owner: Entity, name: string, { context }: Site, kind: SlotKind = 'property'): Bound {
  const site = { context, scope: owner.scope, owner };
  return fold(owner, kind === 'property' ? name : `${name} (attribute)`, owner.name, site, () => ({
    expression: bindSlot(owner, kind, { name }, site),
    schema: declarationOf(owner, kind, { name })!.schema,
  }));
}
