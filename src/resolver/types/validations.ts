import type { Expression } from '../../model/expression.js';
import type { TreeNode } from '../../syntax/tree.js';
import type { Schema } from '../../values/schema.js';

/** Binds a clause for a type alone. Unset if it needs more than the value, and so must be bound wherever a value is. */
export type ClauseBinder = (clause: TreeNode, schema: Schema) => Expression | undefined;

/** Turns the `validation` clauses of schemas into their constraints, once all types have their parts. */
export class Validations {
  private readonly written = new Map<Schema, readonly TreeNode[]>();
  private readonly unbound = new Map<Schema, readonly TreeNode[]>();
  private readonly made = new Set<Expression>();
  private binder?: ClauseBinder;

  /** With those that it inherits. */
  of(schema: Schema | undefined): readonly TreeNode[] {
    return (schema && this.written.get(schema)) ?? [];
  }

  /** Those that read `SELF`, an input or a custom function, and so are not among its constraints. */
  needingContext(schema: Schema): readonly TreeNode[] | undefined {
    return this.unbound.get(schema);
  }

  /** The constraints that come from TOSCA 1.x. */
  otherConstraints({ constraints }: Schema): readonly Expression[] {
    return constraints?.filter((each) => !this.made.has(each)) ?? [];
  }

  add(schema: Schema, clauses: readonly TreeNode[]): Schema {
    if (clauses.length > 0) this.written.set(schema, clauses);
    if (clauses.length > 0 && this.binder) this.bind(schema, this.binder);
    return schema;
  }

  bindWith(binder: ClauseBinder): void {
    const waiting = [...this.written.keys()];
    this.binder = binder;
    for (const schema of waiting) this.bind(schema, binder);
  }

  private bind(schema: Schema, binder: ClauseBinder): void {
    const bound = this.of(schema).map((clause) => ({ clause, expression: binder(clause, schema) }));
    const own = bound.flatMap(({ expression }) => expression ?? []);
    for (const expression of own) this.made.add(expression);
    if (own.length > 0) Object.assign(schema, { constraints: [...this.otherConstraints(schema), ...own] });
    if (own.length < bound.length)
      this.unbound.set(
        schema,
        bound.flatMap(({ clause, expression }) => (expression ? [] : clause)),
      );
  }
}
