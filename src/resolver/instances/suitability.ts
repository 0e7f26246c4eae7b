import { cached } from '../../support/cached.js';
import type { Name, TypeKind } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import type { Context, NodeEntity, RequirementUse } from '../context.js';
import { inherited, isA, type Type } from '../types/hierarchy.js';
import type { CapabilityShape } from '../types/shapes.js';

/** Whether a template's type suits a requirement: through which capabilities, or why not. */
export interface Suitability {
  readonly capabilities: readonly CapabilityShape[];
  /** Worded to follow the template's name. */
  readonly flaw?: string;
  /** It is of the kind that was asked for, so a user will wonder why it was passed over. */
  readonly near: boolean;
}

/** Answers for needs that ask for the same. Only types matter, so each type of target is judged once. */
export type SuitabilityTest = (target: NodeEntity) => Suitability;

/** Gives each requirement its test. */
export function suitabilityTests(context: Context): (use: RequirementUse, source: NodeEntity) => SuitabilityTest {
  const byNeed = new Map<RequirementUse, SuitabilityTest>();
  const byDemand = new Map<string, SuitabilityTest>();
  const demandOf = (use: RequirementUse, source: NodeEntity): string => {
    const capability = use.capability && context.types.hierarchy.find('capability', use.capability);
    const types = [source.type, use.relationship.type, capability, ...use.types];
    return [use.capability?.text, ...types.map((type) => type?.name)].join('\0');
  };
  const newJudge = (use: RequirementUse, source: NodeEntity): SuitabilityTest => {
    const verdicts = new Map<NodeEntity['type'], Suitability>();
    return (target) => cached(verdicts, target.type, () => suitability(use, source, target, context));
  };
  return (use, source) =>
    cached(byNeed, use, () => cached(byDemand, demandOf(use, source), () => newJudge(use, source)));
}

function suitability(use: RequirementUse, source: NodeEntity, target: NodeEntity, context: Context): Suitability {
  const { hierarchy } = context.types;
  const all = [...target.shape.capabilities.values()];
  const wrongType = use.types.find((type) => !isA(target.type, type));
  const offered = capabilitiesFor(use, all, context);
  const near = use.types.length > 0 ? isA(target.type, use.types[0]!) : offered.length > 0;
  const unsuitable = (flaw: string): Suitability => ({ capabilities: offered, flaw, near });
  if (wrongType) return unsuitable(`is not of the type ${wrongType.name}`);
  if (offered.length === 0) return unsuitable(`has no capability ${use.capability?.text ?? 'at all'}`);

  // The normative lists of source types are too narrow for real templates, which host anything on a Compute.
  const accepts = ({ validSourceTypes = [] }: CapabilityShape): boolean =>
    validSourceTypes.length === 0 ||
    validSourceTypes.some(
      (name) => !hierarchy.names.homeOf(name) || isA(source.type, hierarchy.find('node', name) ?? ''),
    );
  const capabilities = offered.filter(accepts);
  if (capabilities.length === 0) {
    const { name, validSourceTypes = [] } = offered[0]!;
    return unsuitable(`offers '${name}' only to ${validSourceTypes.map(({ text }) => text).join(' or ')}`);
  }
  const { type } = use.relationship;
  const allows = (names: readonly Name[] | undefined, kind: TypeKind, given: Type | undefined): boolean =>
    !names || names.some((name) => isA(given, hierarchy.find(kind, name) ?? ''));
  const spell = (names: readonly Name[]): string => names.map(({ text }) => text).join(' or ');
  const [sources, targets, ends] = (['validSourceTypes', 'validTargetNodeTypes', 'validTargetTypes'] as const).map(
    (list) => inherited(type, (each) => each[list]),
  );
  if (!allows(sources, 'node', source.type))
    return unsuitable(`cannot be reached by ${type!.name}, which must start at ${spell(sources!)}`);
  if (!allows(targets, 'node', target.type))
    return unsuitable(`is not of the type ${spell(targets!)}, which ${type!.name} must end at`);

  const knownEnds = (ends ?? []).flatMap((name) => hierarchy.find('capability', name) ?? []);
  const isEnd = (capability: CapabilityShape): boolean =>
    knownEnds.length === 0 || knownEnds.some((end) => isA(capability.type, end));
  // TOSCA 1.x templates often name one capability and have the relationship end at another.
  const atEnd = ends?.some(isTosca2) ? capabilities.filter(isEnd) : all.some(isEnd) ? capabilities : [];
  if (atEnd.length === 0)
    return unsuitable(
      `has no capability ${knownEnds.map(({ name }) => name).join(' or ')}, which ${type?.name} must end at`,
    );

  const isUntyped = type === hierarchy.root('relationship');
  const taking = atEnd.filter((each) => isUntyped || allows(each.validRelationshipTypes, 'relationship', type));
  if (taking.length === 0)
    return unsuitable(`offers '${atEnd[0]!.name}' only through ${spell(atEnd[0]!.validRelationshipTypes!)}`);
  return { capabilities: taking, near };
}

/** A requirement names a capability by its name or by its type. */
function capabilitiesFor(
  { capability }: RequirementUse,
  all: CapabilityShape[],
  { types }: Context,
): CapabilityShape[] {
  const named = all.filter(({ name }) => name === capability?.text);
  if (!capability || named.length > 0) return capability ? named : all;
  const type = types.hierarchy.find('capability', capability);
  const ofType = all.filter((each) => type && isA(each.type, type));
  return ofType.sort((a, b) => Number(b.type?.name === type?.name) - Number(a.type?.name === type?.name));
}
