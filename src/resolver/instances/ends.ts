import type { Choice, Instance } from '../context.js';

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

/** Whether a node inside this one holds the relationships of a requirement in its place. */
export function isHandedDown({ inner }: Instance, requirement: string): boolean {
  const [node, name] = inner?.mappings?.requirements.find((each) => each.name.text === requirement)?.target ?? [];
  return node !== undefined && inner?.nodes.get(node.text)?.shape.requirements.has(name?.text ?? '') === true;
}
