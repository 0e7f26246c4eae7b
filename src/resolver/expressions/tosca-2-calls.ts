import { TOSCA_2_COMPUTATIONS, TOSCA_2_LOOKUPS, isTosca2Lookup, type Tosca2Lookup } from '../../functions/tosca-2.js';
import { literal } from '../../model/expression.js';
import type { Name } from '../../syntax/definitions.js';
import type { CallSyntax } from '../../syntax/tree.js';
import type { Schema } from '../../values/schema.js';
import { UNKNOWN, integer } from '../../values/value.js';
import type { Bound, Instance, Site, SlotKind, TopologyScope } from '../context.js';
import { INTEGER } from '../types/primitives.js';
import { bindComputation, type ArgumentBinder } from './computations.js';
import { bindCustomCall, findDeclared, reportUnknownFunction } from './custom-functions.js';
import { refusesStart } from './graph-paths.js';
import { readAtPath, type InPlaceBinder } from './graph-reads.js';
import { pick, type PathStep } from './paths.js';
import { startsAtTemplate } from './reads.js';
import { UNBOUND, authored } from './results.js';

// Finds what a TOSCA 2.0 call means. `bind.ts` hands in whatever binds further values, so that all recursion stays there.

export interface Binder extends ArgumentBinder {
  input(name: Name, path: readonly PathStep[], scope: TopologyScope): Bound;
  /** A slot of a policy, a group or an unused relationship template. */
  ofTemplate(kind: SlotKind, subject: Name, path: readonly PathStep[], scope: TopologyScope): Bound;
  readonly inPlace: InPlaceBinder;
}

/** A declared name hides a built-in one. */
export function bindTosca2Call(call: CallSyntax, destination: Schema, site: Site, bind: Binder): Bound {
  const { name } = call;
  const declared = findDeclared(name, site.context);
  const computation = declared ? declared.builtIn : TOSCA_2_COMPUTATIONS.get(name.text);
  if (computation) return bindComputation(call, computation, destination, site, bind);
  if (declared) return bindCustomCall(call, declared.definition, site, bind);
  if (isTosca2Lookup(name.text)) return bindLookup(name.text, call, site, bind);
  reportUnknownFunction(name, site.context);
  return UNBOUND;
}

function bindLookup(called: Tosca2Lookup, { name, args }: CallSyntax, site: Site, bind: Binder): Bound {
  const { scope, tested, context } = site;
  const refuse = (flaw: string): Bound => (context.report.error(name, 'bad-call', `$${called} ${flaw}.`), UNBOUND);
  const { arity, usage } = TOSCA_2_LOOKUPS[called];
  if (args.length < arity[0] || args.length > arity[1]) return refuse(`takes ${usage}`);
  const steps = args.map((node): PathStep => ({ node, bind: () => bind.text(node) }));
  if (called === 'value')
    return tested
      ? pick({ expression: { kind: 'tested' }, schema: tested }, steps, 'the value', site)
      : refuse('has no meaning outside a validation clause');
  if (called === 'node_index' || called === 'relationship_index') {
    const index = scope && site.self !== 'any' ? indexOf(called, site) : 'unknown';
    if (index === undefined)
      return refuse(`has no meaning outside a ${called === 'node_index' ? 'node' : 'relationship'}`);
    return { expression: literal(index === 'unknown' ? UNKNOWN : authored(integer(index))), schema: INTEGER };
  }

  const [start] = args;
  if (start?.kind !== 'scalar') return refuse(`takes ${usage}`);
  const path = steps.slice(1);
  if ((called !== 'get_input' && refusesStart(start, site)) || !scope) return UNBOUND;
  if (called === 'get_input') return bind.input(start, path, scope);
  if ((called === 'get_property' || called === 'get_attribute') && startsAtTemplate(start, path, site, scope))
    return bind.ofTemplate(called === 'get_property' ? 'property' : 'attribute', start, path, scope);
  return readAtPath(called, start, path, site, scope, bind.inPlace);
}

function indexOf(
  called: 'node_index' | 'relationship_index',
  { self, scope, relationshipIndex }: Site,
): number | undefined {
  const link = typeof self === 'object' && self.kind === 'relationship' ? self : undefined;
  if (called === 'node_index') return (link?.source ?? (self as Instance | undefined) ?? scope?.outer)?.index;
  const siblings = link?.source.choices.filter(({ use }) => use.name === link.choice.use.name);
  return relationshipIndex ?? siblings?.indexOf(link!.choice);
}
