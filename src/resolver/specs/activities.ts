import { assertion, combined } from '../../model/clauses.js';
import type { Argument, Condition } from '../../model/workflow.js';
import type { ActivityDefinition, ConditionClause, Name } from '../../syntax/definitions.js';
import { isTosca2, type TreeNode } from '../../syntax/tree.js';
import { ANY } from '../../values/schema.js';
import type { Value } from '../../values/value.js';
import {
  isOpaque,
  type Context,
  type InstanceOrLink,
  type Link,
  type NodeEntity,
  type Site,
  type TopologyScope,
} from '../context.js';
import { bindPredicate, bindValue } from '../expressions/bind.js';
import { readSlot } from '../expressions/reads.js';
import { VALUES_PER_CALL, payForParts } from '../expressions/size.js';
import { readableNames } from '../expressions/slots.js';
import { readClause } from '../types/clauses.js';
import type { Declarations } from '../types/schemas.js';
import type { Machines } from './machines.js';

/** What workflows and triggers are expanded against. */
export interface BehaviourContext {
  readonly context: Context;
  readonly scope: TopologyScope;
  readonly machines: Machines;
  readonly links: ReadonlyMap<InstanceOrLink, readonly Link[]>;
}

/** The instances of these nodes or, with a requirement's name, their relationships of that name. */
export function instancesOrLinksOf(
  nodes: readonly NodeEntity[],
  requirement: Name | undefined,
  { context, links }: BehaviourContext,
): InstanceOrLink[] {
  const instances = nodes.flatMap((node) => node.instances);
  for (const instance of instances)
    if (instance.entity.scope.role === 'inventory') context.bindingCache.used.add(instance);
  if (!requirement) return instances;
  const [first] = nodes;
  if (first && !nodes.some((node) => isOpaque(node) || node.shape.requirements.has(requirement.text))) {
    context.report.unknown(requirement, 'requirement', first.shape.requirements.keys(), first.label);
  }
  return instances
    .flatMap((each) => links.get(each) ?? [])
    .filter(({ choice }) => choice.use.name === requirement.text);
}

export function argumentsOf(
  { name, inputs }: ActivityDefinition,
  declared: Declarations | undefined,
  site: Site,
): Argument[] {
  return inputs.map(({ key, value }) => {
    const schema = declared?.get(key.text)?.schema ?? ANY;
    return {
      name: key.text,
      expression: bindValue(value, schema, `the input '${key.text}' of ${name.text}`, site).expression,
    };
  });
}

/** In TOSCA 2.0, a call passes only declared inputs, and leaves no required one unset. */
export function checkArguments(
  { name, inputs }: ActivityDefinition,
  declared: Declarations,
  given: readonly Argument[],
  site: Site,
): void {
  const { report } = site.context;
  if (!isTosca2(name)) return;
  for (const { key } of inputs)
    if (!declared.has(key.text)) report.unknown(key, 'input', declared.keys(), `'${name.text}'`);
  for (const [input, { required, default: fallback }] of declared) {
    const expression = given.find((each) => each.name === input)?.expression;
    const parameter = expression?.kind === 'parameter' ? site.parameters?.get(expression.name) : undefined;
    const mayBeUnset = expression
      ? expression.kind === 'unset' || (parameter && !parameter.required && !parameter.default)
      : !fallback;
    if (!required || !mayBeUnset) continue;
    const span = inputs.find(({ key }) => key.text === input)?.key ?? name;
    report.error(
      span,
      'missing-value',
      `The required input '${input}' of '${name.text}' ${expression ? 'is given an optional input, which may be unset' : 'has no value'}.`,
    );
  }
}

/** A condition on the attributes of one instance, or first on those of one of its capabilities. */
export function conditionOf(
  clause: ConditionClause,
  instanceOrLink: InstanceOrLink,
  site: Site,
  capability?: string,
): Condition {
  const { report } = site.context;
  if (clause.kind === 'predicate') return bindPredicate(clause.span, site);
  if (clause.kind !== 'assert') {
    return combined(
      clause.kind,
      clause.clauses.map((each) => conditionOf(each, instanceOrLink, site, capability)),
    );
  }
  const { attribute } = clause;
  const { entity } = instanceOrLink;
  payForParts(VALUES_PER_CALL, { label: 'this condition', span: attribute }, site.context);
  const read =
    (capability === undefined
      ? undefined
      : readSlot(instanceOrLink, 'attribute', { name: attribute.text, capability }, [], site)) ??
    readSlot(instanceOrLink, 'attribute', { name: attribute.text }, [], site);
  if (!read && !isOpaque(entity)) {
    const hint = report.suggest(attribute.text, readableNames(entity, 'attribute'));
    report.errorUnlessLenient(
      attribute,
      'unknown-attribute',
      `${entity.label} has no attribute '${attribute.text}'.`,
      hint,
    );
  }
  // What `--lenient` lets through holds, as xOpera evaluates no condition.
  if (!read) return combined('and', []);
  const readOperand = (node: TreeNode): Value | undefined => {
    const { expression } = bindValue(node, ANY, 'the operand', site);
    if (expression.kind === 'literal') return expression.value;
    report.error(node, 'bad-constraint', "A condition's operand must be a value, an input or a policy's property.");
    return undefined;
  };
  const clauses = clause.constraints.flatMap((each) => readClause(each, read.schema, readOperand, report) ?? []);
  return assertion(read.expression, read.schema, clauses);
}
