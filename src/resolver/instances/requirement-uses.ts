import { counted } from '../../support/words.js';
import type { Name, Requirement } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import { isOpaque, type Context, type NodeEntity, type RelationshipEntity, type RequirementUse } from '../context.js';
import { isA } from '../types/hierarchy.js';
import type { RequirementShape } from '../types/shapes.js';
import { mappingsTo, sharedChoices } from './ends.js';
import { checkFilter } from './filters.js';
import { relationshipOf } from './relationship-entities.js';

const ONE = { min: 1, max: 1 };

/** What a node template requires: what it assigns, what the node around it hands down, and what its type demands. */
export function requirementUsesOf(node: NodeEntity, context: Context): RequirementUse[] {
  if (node.selects) return [];
  const { requirements } = node.shape;
  const handedDown = handedDownNeeds(node, context);
  const assigned = node.template.requirements.flatMap((assignment) => {
    const { name } = assignment;
    const definition = requirements.get(name.text);
    if (!definition && !isOpaque(node)) context.report.unknown(name, 'requirement', requirements.keys(), node.label);
    if (!definition || (!assignment.node && handedDown.some((use) => use.name === name.text))) return [];
    return needOf(assignment, definition, node, context);
  });
  const uses = [...assigned, ...handedDown];
  for (const [name, definition] of requirements) {
    const own = uses.filter((use) => use.name === name);
    if (isTosca2(node.name) && own.length > 0) continue;
    checkOccurrences(own, node, context);
    // A named template may have several instances, so what it adds up to is checked once they are known.
    const covered = own.reduce((sum, { bounds }) => sum + (bounds?.max ?? Infinity), 0);
    if (covered >= definition.min || node.scope.role === 'inventory') continue;
    const implied = needOf({ name: { ...node.name, text: name } }, definition, node, context);
    uses.push({ ...implied, bounds: { min: definition.min - covered, max: definition.min - covered } });
  }
  if (isTosca2(node.name)) return uses.map((use) => ({ ...use, hosts: false }));
  // Of several requirements that host it, the one called `host` counts, or else the first.
  const host = (uses.find((use) => use.hosts && use.name === 'host') ?? uses.find((use) => use.hosts))?.name;
  return uses.map((use) => (use.hosts && use.name !== host ? { ...use, hosts: false } : use));
}

function needOf(
  assignment: Requirement,
  definition: RequirementShape,
  node: NodeEntity,
  context: Context,
): RequirementUse {
  const { scope } = node;
  const { name, occurrences } = assignment;
  const template = assignment.node && scope.nodes.get(assignment.node.text);
  const others = { what: 'node template or node type' as const, names: scope.nodes.keys() };
  const type =
    assignment.node && !template ? context.types.hierarchy.require('node', assignment.node, others) : undefined;
  const selector = template?.selects ? template : undefined;
  const named = selector ? undefined : template;
  const relationship = relationshipOf(assignment.relationship, definition, node, name, context);
  const among = selector && mappingsTo(selector).length > 0 ? selector : undefined;
  const mapped =
    !scope.outer &&
    (among !== undefined || scope.mappings?.requirements.some(({ target }) => isMappedTo(target, node, name.text)));
  checkFilter(assignment.nodeFilter, scope, context);
  return {
    name: name.text,
    span: assignment.node ?? name,
    definition,
    named,
    wanted: assignment.node?.text,
    types: [type, selector?.type, definition.node].filter((each) => each !== undefined),
    capability: knownCapability(assignment.capability, context) ?? definition.capability,
    filters: [...definition.filters, selector?.template.nodeFilter, assignment.nodeFilter].filter(
      (each) => each !== undefined,
    ),
    among: assignment.demand?.index ? selector : among,
    demand: assignment.demand,
    bounds: occurrences ?? (named && !assignment.demand ? undefined : ONE),
    relationship,
    hosts: isHosting(relationship, name.text, context),
    open: (assignment.node && !template && !type) || (mapped && !named && context.options.purpose === 'validate'),
  };
}

/** An assignment names a capability by its type, or by the name that some node type gives it. */
function knownCapability(name: Name | undefined, { types, report, shared }: Context): Name | undefined {
  if (!name || types.hierarchy.find('capability', name)) return name;
  const names = (shared.capabilityNames ??= new Set(
    types.hierarchy.ofKind('node').flatMap(({ definition }) => definition.capabilities.map((each) => each.name.text)),
  ));
  if (names.has(name.text)) return name;
  const hint = report.suggest(name.text, [...names, ...types.hierarchy.names.spellings('capability', name)]);
  report.errorUnlessLenient(
    name,
    'unknown-capability',
    `No capability or capability type is called '${name.text}'.`,
    hint,
  );
  return undefined;
}

export function isHosting({ type }: RelationshipEntity, requirement: string, { types }: Context): boolean {
  return type?.role === 'hosting' || (requirement === 'host' && type === types.hierarchy.root('relationship'));
}

function isMappedTo([template, requirement]: readonly Name[], node: NodeEntity, name?: string): boolean {
  return template?.text === node.name.text && (name === undefined || requirement?.text === name);
}

function handedDownNeeds(node: NodeEntity, context: Context): RequirementUse[] {
  const { outer, mappings } = node.scope;
  return (outer ? mappings!.requirements : []).flatMap((mapping) => {
    const { name, target, share } = mapping;
    const definition = isMappedTo(target, node) ? node.shape.requirements.get(target[1]?.text ?? '') : undefined;
    if (!definition) return [];
    const assignment = node.template.requirements.find((each) => each.name.text === definition.name.text && !each.node);
    const own = needOf(assignment ?? { name: target[1]! }, definition, node, context);
    const shared = sharedChoices(outer!, mapping);
    // A mapping that gets no share leaves the inner requirement to be bound like any other.
    const outerNeeds = outer!.entity.uses.filter(
      (use) => use.name === name.text && (!share || shared.some((choice) => choice.use === use)),
    );
    return outerNeeds.map((use): RequirementUse => {
      // The outer template's relationship wins if it says more than the inner one does.
      const saysMore =
        use.relationship.name !== use.definition.name || !isA(own.relationship.type, use.relationship.type ?? '');
      const relationship = saysMore ? use.relationship : own.relationship;
      const choices = shared.filter((choice) => choice.use === use);
      return {
        ...own,
        handedDown: { from: outer!, choices },
        bounds: undefined,
        demand: undefined,
        relationship,
        hosts: own.hosts || isHosting(relationship, own.name, context),
        open: choices.length === 0,
      };
    });
  });
}

function checkOccurrences(uses: readonly RequirementUse[], node: NodeEntity, { report }: Context): void {
  const last = uses.at(-1);
  if (!last) return;
  const { max } = last.definition;
  const limit = `its definition allows ${counted(max, 'target')}`;
  if (uses.length > max) {
    const message = `${node.label} assigns the requirement '${last.name}' ${uses.length} times, but ${limit}.`;
    report.error(last.span, 'occurrences', message, "Raise the definition's occurrences.");
  }
  // Each host gets an instance of its own, so hosts do not count against the definition.
  for (const { bounds, span } of uses.filter(({ hosts }) => !hosts)) {
    if (!bounds || bounds.max <= max || uses.length > max) continue;
    const most = bounds.max === Infinity ? 'any number of targets' : `up to ${counted(bounds.max, 'target')}`;
    const message = `The requirement '${last.name}' of ${node.label} asks for ${most}, but ${limit}.`;
    report.errorUnlessLenient(span, 'occurrences', message, "Raise the definition's occurrences.");
  }
}
