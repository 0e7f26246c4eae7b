import type { Mapping } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import type { Choice, Instance, NodeEntity, TopologyScope } from '../context.js';

/** The instances at which a choice's relationships end: inside a substituted node, if its capability is mapped. */
export function endsOf({ target, capability }: Pick<Choice, 'target' | 'capability'>): readonly Instance[] {
  const [node, inner] = target.inner?.mappings?.capabilities.find(({ name }) => name.text === capability)?.target ?? [];
  const instances = (node && target.inner?.nodes.get(node.text)?.instances) ?? [];
  return instances.length > 0
    ? instances.flatMap((each) => endsOf({ target: each, capability: inner?.text }))
    : [target];
}

export function hostOf({ host }: Instance): Instance | undefined {
  return host?.target.inner ? endsOf(host)[0] : host?.target;
}

/** Whether a node inside this one holds a relationship in its place. */
export function isHandedDown(outer: Instance, choice: Choice): boolean {
  const { inner } = outer;
  return (inner?.mappings?.requirements ?? []).some((mapping) => {
    const [node, name] = mapping.target;
    return (
      inner!.nodes.get(node?.text ?? '')?.shape.requirements.has(name?.text ?? '') &&
      sharedChoices(outer, mapping).includes(choice)
    );
  });
}

/** The targets of a substituted node's requirement that one mapping takes. */
export function sharedChoices(outer: Instance, { name, share }: Mapping): Choice[] {
  return outer.choices.filter(({ use }) => use.name === name.text).slice(share?.from, share?.to);
}

/** The `select` nodes that a requirement is mapped to. None if it is mapped to a node's requirement. */
export function selectorsOf({ target }: Mapping, { nodes }: TopologyScope): NodeEntity[] {
  const named = target.flatMap((name) => (isTosca2(name) && nodes.get(name.text)) || []);
  return named.length === target.length && named.every(({ selects }) => selects) ? named : [];
}

export function mappingsTo(selector: NodeEntity): Mapping[] {
  return (
    selector.scope.mappings?.requirements.filter((each) => selectorsOf(each, selector.scope).includes(selector)) ?? []
  );
}
