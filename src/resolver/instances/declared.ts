import { UNSET, literal, type Expression, type Read, type Slot } from '../../model/expression.js';
import type { TreeNode } from '../../syntax/tree.js';
import type { Schema } from '../../values/schema.js';
import { string, type Value } from '../../values/value.js';
import { newBindingCache, siteOf } from '../context.js';
import type { Context, Instance, SlotKind } from '../context.js';
import { bindSlot, bindValue } from '../expressions/bind.js';
import { slotName, writtenNode } from '../expressions/slots.js';
import { orUnknown, staticEvaluator, type StaticEvaluator } from '../expressions/static.js';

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

  value(node: TreeNode, schema: Schema, label: string, self: Instance): Value | undefined {
    return orUnknown(this.evaluator, bindValue(node, schema, label, siteOf(self, this.context)).expression);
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
