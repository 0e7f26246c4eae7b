import { falseCall, spell } from '../../functions/failures.js';
import { isTrue } from '../../functions/logic.js';
import { UNSET, literal, mapReads, readsOf, type Expression, type Read, type Slot } from '../../model/expression.js';
import type { Predicate } from '../../syntax/definitions.js';
import { isTosca2, type TreeNode } from '../../syntax/tree.js';
import { ANY, type Schema } from '../../values/schema.js';
import { UNKNOWN, string, type Value } from '../../values/value.js';
import {
  newBindingCache,
  siteOf,
  type Context,
  type Instance,
  type InstanceOrLink,
  type SlotKind,
  type TopologyScope,
} from '../context.js';
import { bindPredicate, bindSlot, bindValue } from '../expressions/bind.js';
import { UNBOUND } from '../expressions/results.js';
import { slotName, writtenNode } from '../expressions/slots.js';
import { orUnknown, staticEvaluator, type StaticEvaluator } from '../expressions/static.js';
import { Reporter, withinLimits } from '../report.js';

/**
 * The values that templates declare, for counting instances and filtering nodes. They are wanted before all
 * requirements are bound, so a read through one that is not bound yet is unset. Unknown means a missing input.
 */
export class DeclaredValues {
  private readonly context: Context;
  private readonly evaluator: StaticEvaluator;

  constructor(context: Context) {
    this.context = { ...context, bindingCache: newBindingCache() };
    this.evaluator = staticEvaluator((read) => this.expressionOf(read));
  }

  slot(instance: Instance, kind: SlotKind, slot: Slot): Value | undefined {
    return orUnknown(this.evaluator, { kind, instance: instance.id, ...slot });
  }

  value(node: TreeNode, schema: Schema, label: string, self: Instance, relationshipIndex?: number): Value | undefined {
    const { expression } = bindValue(node, schema, label, { ...siteOf(self, this.context), relationshipIndex });
    const reported = isTosca2(node) && this.reportedIn(expression);
    if (reported)
      this.context.report.error(
        node,
        'bad-value',
        `${label} may not depend on '${reported.name}', which only an operation reports.`,
      );
    return reported ? UNKNOWN : orUnknown(this.evaluator, expression);
  }

  /** Why a predicate does not hold for `self`, worded to follow a candidate's name. One that is not known yet holds. */
  missOf(
    predicate: Predicate,
    self: InstanceOrLink,
    scope: TopologyScope,
    relationshipIndex?: number,
  ): (() => string) | undefined {
    let lacking: string | undefined;
    const condition = bindPredicate(predicate.span, {
      context: this.forCandidate(),
      scope,
      self,
      relationshipIndex,
      onLacking: (what) => (lacking ??= what),
    });
    const value = orUnknown(this.evaluator, condition);
    if (value?.kind === 'unknown' || isTrue(value)) return undefined;
    return () => {
      const unset = readsOf(condition).find((read) => !orUnknown(this.evaluator, read));
      if (lacking || unset) return lacking ? `has no ${lacking}` : `declares no value for '${slotName(unset!)}'`;
      const known = mapReads(condition, (read) => literal(orUnknown(this.evaluator, read)));
      const failed = falseCall(known, { read: () => UNKNOWN });
      return failed?.kind === 'call' ? `fails the filter at ${spell(failed)}` : 'fails the filter';
    };
  }

  /** An argument of a predicate's comparison. Unset if it has a fault, which only a test of that candidate reports. */
  operand(
    node: TreeNode,
    self: InstanceOrLink,
    scope: TopologyScope,
  ): { value: Value | undefined; schema: Schema } | undefined {
    const report = new Reporter(false);
    const site = { context: { ...this.forCandidate(), report }, scope, self, onLacking: () => undefined };
    const { expression, schema } = withinLimits(() => bindValue(node, ANY, 'an argument', site)) ?? UNBOUND;
    return report.diagnostics.length > 0 ? undefined : { value: orUnknown(this.evaluator, expression), schema };
  }

  /** Each candidate pays for itself alone, and leaves nothing behind. */
  private forCandidate(): Context {
    return { ...this.context, budget: this.context.budget.fork(), bindingCache: newBindingCache() };
  }

  private reportedIn(expression: Expression): Read | undefined {
    return readsOf(expression).find((read) => read.kind === 'attribute' && !orUnknown(this.evaluator, read));
  }

  private expressionOf(read: Read): Expression {
    const instance = this.context.instances.get(read.instance);
    if (!instance) return UNSET;
    const { entity } = instance;
    if (read.kind === 'attribute' && read.capability === undefined) {
      if (read.name === 'tosca_id') return literal(string(instance.id));
      if (read.name === 'tosca_name') return literal(string(entity.name.text));
    }
    const kind = writtenNode(entity, read.kind, read) ? read.kind : 'property';
    const fed = kind === 'property' ? entity.fed?.get(slotName(read)) : undefined;
    return fed ?? bindSlot(entity, kind, read, siteOf(instance, this.context));
  }
}
