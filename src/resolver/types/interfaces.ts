import { suggest } from '../../diagnostics/suggest.js';
import { cached } from '../../support/cached.js';
import type {
  Implementation,
  InterfaceBody,
  InterfaceDefinition,
  Name,
  OutputDefinition,
  ParameterDefinition,
} from '../../syntax/definitions.js';
import type { Reporter } from '../report.js';
import type { Hierarchy, Type } from './hierarchy.js';
import { NO_DECLARATIONS, type Declaration, type Declarations, type Schemas } from './schemas.js';

export interface OperationShape {
  readonly name: Name;
  readonly implementation?: Implementation;
  /** Its own inputs, which override the interface's. */
  readonly inputs: Declarations;
  readonly outputs: ReadonlyMap<string, OutputDefinition>;
}

export interface InterfaceShape {
  readonly type?: Type;
  readonly inputs: Declarations;
  readonly operations: ReadonlyMap<string, OperationShape>;
}

export type Interfaces = ReadonlyMap<string, InterfaceShape>;

/** The interfaces that the orchestrator runs by itself, by their types. */
export const LIFECYCLES: ReadonlyMap<string, string> = new Map([
  ['tosca.interfaces.node.lifecycle.Standard', 'Standard'],
  ['tosca.interfaces.relationship.Configure', 'Configure'],
]);

const EMPTY: InterfaceShape = { inputs: NO_DECLARATIONS, operations: new Map() };

/** Lays the interfaces of a derived type or of a template over those that it inherits. */
export class InterfaceMerger {
  private readonly ofTypes = new Map<Type, InterfaceShape>();

  constructor(
    private readonly hierarchy: Hierarchy,
    private readonly schemas: Schemas,
    private readonly report: Reporter,
  ) {}

  ofType(type: Type | undefined): InterfaceShape {
    if (!type) return EMPTY;
    return cached(this.ofTypes, type, () => ({
      ...this.apply(this.ofType(type.parent), type.definition, 'type'),
      type,
    }));
  }

  merge(base: Interfaces, definitions: readonly InterfaceDefinition[], level: 'type' | 'template'): Interfaces {
    if (definitions.length === 0) return base;
    const merged = new Map(base);
    for (const definition of definitions) {
      const implied = this.hierarchy.find('interface', definition.name);
      const name = LIFECYCLES.get(implied?.name ?? '') ?? definition.name.text;
      const known = merged.get(name);
      const type = definition.type ? this.hierarchy.require('interface', definition.type) : (known?.type ?? implied);
      if (!known && !type && !definition.type && level === 'template') {
        this.report.unknown(definition.name, 'interface', base.keys());
        continue;
      }
      const hint = known || type ? undefined : suggest(name, base.keys());
      if (hint) this.report.warn(definition.name, 'unknown-interface', `'${name}' is a new interface.`, hint);
      const shape = this.retyped(known, type);
      // A type may add operations to any interface but the normative ones.
      const closed = LIFECYCLES.has(type?.name ?? '') || (level === 'template' && type?.broken === false);
      for (const operation of closed ? definition.operations : []) {
        if (shape.operations.has(operation.name.text)) continue;
        const message = `the interface '${name}' has no operation '${operation.name.text}'.`;
        const hint = this.report.suggest(operation.name.text, shape.operations.keys());
        // xOpera lets a type add operations to any interface, and never runs them.
        this.report[level === 'type' ? 'errorUnlessLenient' : 'error'](
          operation.name,
          'unknown-operation',
          message,
          hint,
        );
      }
      merged.set(name, this.apply(shape, definition, level));
    }
    return merged;
  }

  /** Restating or narrowing an interface's type keeps the inherited implementations. */
  private retyped(known: InterfaceShape | undefined, type: Type | undefined): InterfaceShape {
    const declared = this.ofType(type);
    if (!known || !type || known.type?.name === type.name) return known ?? declared;
    const operations = new Map(declared.operations);
    for (const [name, own] of known.operations) {
      const other = operations.get(name);
      const untouched = own === this.ofType(known.type).operations.get(name);
      if (!other || !untouched)
        operations.set(name, { ...own, inputs: new Map([...(other?.inputs ?? []), ...own.inputs]) });
    }
    return { type, inputs: new Map([...declared.inputs, ...known.inputs]), operations };
  }

  private apply(base: InterfaceShape, body: InterfaceBody, level: 'type' | 'template'): InterfaceShape {
    const inputs = this.withInputs(base.inputs, body.inputs, NO_DECLARATIONS);
    const operations = new Map(base.operations);
    // What a template gives a whole interface beats what the type gives one of its operations.
    for (const [name, operation] of level === 'template' ? base.operations : []) {
      const overrides = body.inputs.filter((input) => operation.inputs.has(input.name.text));
      operations.set(name, { ...operation, inputs: this.withInputs(operation.inputs, overrides, inputs) });
    }
    for (const { name, implementation, inputs: own, outputs } of body.operations) {
      const inherited = operations.get(name.text);
      // As in xOpera, a type that replaces an implementation also drops the inputs and outputs that went with it.
      const replaces = level === 'type' && implementation?.primary && inherited?.implementation?.primary;
      const kept = replaces ? this.ofType(base.type).operations.get(name.text) : inherited;
      operations.set(name.text, {
        name,
        implementation: mergeImplementation(kept?.implementation, implementation),
        inputs: this.withInputs(kept?.inputs ?? NO_DECLARATIONS, own, inputs),
        outputs: new Map([...(kept?.outputs ?? []), ...outputs.map((output) => [output.name.text, output] as const)]),
      });
    }
    for (const { name, implementation, outputs } of body.notifications) {
      if (!implementation && outputs.length === 0) continue;
      this.report.ignored(
        name,
        `The notification '${name.text}' is never received.`,
        "Use a trigger and 'opera notify'.",
      );
    }
    return { type: base.type, inputs, operations };
  }

  private withInputs(base: Declarations, given: readonly ParameterDefinition[], shared: Declarations): Declarations {
    if (given.length === 0) return base;
    const declare = (input: ParameterDefinition): [string, Declaration] => {
      const name = input.name.text;
      return [name, this.schemas.declare(input, base.get(name) ?? shared.get(name))];
    };
    return new Map([...base, ...given.map(declare)]);
  }
}

function mergeImplementation(base?: Implementation, given?: Implementation): Implementation | undefined {
  if (!base || !given || given.primary) return given ?? base;
  return {
    primary: base.primary,
    dependencies: given.dependencies.length > 0 ? given.dependencies : base.dependencies,
    timeoutSeconds: given.timeoutSeconds ?? base.timeoutSeconds,
    operationHost: given.operationHost ?? base.operationHost,
  };
}

/** The operation that `Interface.operation` names. The interface may go by its name or by its type's. */
export function findOperation(
  interfaces: Interfaces,
  reference: string,
): { readonly name: string; readonly shape: OperationShape; readonly inputs: Declarations } | undefined {
  for (const [name, { type, inputs, operations }] of interfaces) {
    for (const spelling of [name, ...(type ? [type.name, ...type.definition.aliases] : [])]) {
      const shape = reference.startsWith(`${spelling}.`) && operations.get(reference.slice(spelling.length + 1));
      if (shape) return { name: `${name}.${shape.name.text}`, shape, inputs: new Map([...inputs, ...shape.inputs]) };
    }
  }
  return undefined;
}

export function operationNames(interfaces: Interfaces): string[] {
  return [...interfaces].flatMap(([name, { operations }]) => [...operations.keys()].map((each) => `${name}.${each}`));
}
