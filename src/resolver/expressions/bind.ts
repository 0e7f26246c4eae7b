import { LIMITS } from '../../diagnostics/limits.js';
import { UNSET, literal, type Expression, type Slot } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import { listed } from '../../support/words.js';
import type { Span, TreeNode } from '../../syntax/tree.js';
import { describeType } from '../../values/form.js';
import { ANY, type Schema } from '../../values/schema.js';
import { UNKNOWN } from '../../values/value.js';
import type { Bound, Entity, Site, SlotKind } from '../context.js';
import type { Marker } from '../secret-inputs.js';
import { isCollection } from '../types/primitives.js';
import { bindCall } from './functions.js';
import { isCall } from './literals.js';
import { assignedNode, declarationOf, slotName } from './slots.js';
import { fit, typeTree, type Typing } from './typing.js';

/** Stands in for what could not be bound, so that one mistake is reported once. */
export const UNBOUND: Bound = { expression: literal(UNKNOWN), schema: ANY };

export const NO_VALUE: Bound = { expression: UNSET, schema: ANY };

/** What a reference to something missing gives. `--lenient` lets it through, as xOpera never evaluates some of them. */
export function missingValue({ context }: Site): Bound {
  return context.options.lenient ? NO_VALUE : UNBOUND;
}

export function typingAt(site: Site, onCall?: (call: TreeNode, bound: Bound) => void): Typing {
  const { report, types, pass } = site.context;
  return {
    report,
    declarations: types.schemas.fields,
    defer: (expression, schema, subject) => {
      const cannotFail = expression.kind === 'attribute' || (expression.kind === 'property' && schema === ANY);
      if (!cannotFail) pass.checks.push({ expression, schema, subject });
    },
    call: (call, schema) => {
      const given = bindCall(call, schema, site);
      // A list of servers stays a list when they are scaled down to one.
      const isEntry = schema.type === 'list' && given.schema.type !== 'list' && given.schema.type !== 'any';
      const bound = (isEntry && given.asList) || given;
      onCall?.(call, bound);
      // A value that is known is checked as it is. Of one that is still to come, there is only the type.
      const toCome = bound.expression.kind === 'literal' && bound.expression.value.kind === 'unknown';
      if (toCome && isCollection(bound.schema) && schema.type !== 'any' && !isCollection(schema)) {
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
  if (declared.type !== 'string' || !isCall(node, declared)) return bindValue(node, declared, label, site);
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

export function defaultLabel(name: string): string {
  return `the default of '${name}'`;
}

/** Binds, once, a value that is copied into whatever reads it, and so must not read itself. */
export function fold(owner: object, name: string, span: Span, site: Site, bind: () => Bound): Bound {
  const { pass, report } = site.context;
  const known = cached(pass.folded, owner, () => new Map());
  const done = known.get(name);
  if (done) return done;
  if (known.has(name) || pass.depth > LIMITS.nestingDepth) {
    const open = [...pass.folded.values()].flatMap((each) => [...each].filter(([, bound]) => !bound));
    const members = listed(open.map(([member]) => `'${member}'`));
    if (known.has(name)) report.error(span, 'cycle', `There is a cycle of functions: ${members}.`);
    else report.error(span, 'limit', `Functions lead through more than the limit of ${LIMITS.nestingDepth} inputs.`);
    return UNBOUND;
  }
  known.set(name, undefined);
  pass.depth++;
  const bound = bind();
  pass.depth--;
  known.set(name, bound);
  return bound;
}
