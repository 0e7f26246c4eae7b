import { relationshipId } from '../../model/instance-id.js';
import { cached } from '../../support/cached.js';
import type { Context, Instance, Link, TopologyScope } from '../context.js';
import { endsOf, isHandedDown } from './ends.js';
import { ownInstances } from './expand.js';

/** A scope's instances in the order of declaration, with those inside a substituted node just before it. */
export function allInstances(scope: TopologyScope): Instance[] {
  return ownInstances(scope).flatMap((instance) => [...(instance.inner ? allInstances(instance.inner) : []), instance]);
}

/** The relationships of one instance. One that is deployed keeps its id. */
export function linksOf(source: Instance, { deployed }: Context): Link[] {
  const earlier = deployed.of(source.id).filter((binding) => binding.source === source.id);
  const reusable = new Map<string, string[]>();
  for (const { id, requirement, target } of earlier) cached(reusable, `${requirement}\0${target}`, () => []).push(id);
  const wanted = source.choices
    .filter((choice) => !isHandedDown(source, choice))
    .flatMap((choice) =>
      endsOf(choice)
        .slice(0, choice === source.host ? 1 : Infinity)
        .map((target) => ({ choice, target, id: reusable.get(`${choice.use.name}\0${target.id}`)?.sort().shift() })),
    );
  const used = new Set(wanted.map(({ id }) => id));
  const freshId = (target: Instance): string => {
    const id = relationshipId(source.id, target.id, used);
    used.add(id);
    return id;
  };
  return wanted.map(({ choice, target, id }) => {
    const entity = choice.use.relationship;
    const link: Link = { kind: 'relationship', id: id ?? freshId(target), entity, source, target, choice };
    entity.links?.push(link);
    choice.link ??= link;
    return link;
  });
}

/** What an instance must follow because of a substitution, although no relationship of its own says so. */
export function followed(instance: Instance, links: readonly Link[]): Instance[] {
  const { inner, entity } = instance;
  if (!inner && !entity.scope.outer && links.every(({ target, choice }) => target === choice.target)) return [];
  const all = new Set(inner ? ownInstances(inner) : []);
  for (let each: Instance | undefined = instance; each; each = each.entity.scope.outer) {
    for (const { target } of each.choices) all.add(target);
  }
  for (const { target } of links) all.delete(target);
  return [...all];
}
