import type { OutputMapping } from '../../model/topology.js';
import type { Name, OutputDefinition } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import { childSchema } from '../../values/schema.js';
import type { Context, Instance, InstanceOrLink } from '../context.js';
import { BUILT_IN_ATTRIBUTES, readableDeclaration, readableNames } from '../expressions/slots.js';

/** `[SELF, attribute, …]` or `[SELF, capability, attribute, …]`; a relationship may also name SOURCE or TARGET. */
export function outputMappingOf(
  { name, target: written }: OutputDefinition,
  instanceOrLink: InstanceOrLink,
  { report }: Context,
): OutputMapping | undefined {
  const target = withoutSteps(written);
  const [keyword, first, second] = target;
  if (!keyword) return undefined;
  const ends: Record<string, InstanceOrLink[]> = { SELF: [instanceOrLink] };
  if (instanceOrLink.kind === 'relationship') {
    const outer: Instance[] = instanceOrLink.choice.use.handedDown ? [instanceOrLink.choice.use.handedDown.from] : [];
    Object.assign(ends, {
      SOURCE: [instanceOrLink.source, ...outer],
      TARGET: [instanceOrLink.target, instanceOrLink.choice.target],
    });
  }
  if (!first || !Object.hasOwn(ends, keyword.text)) {
    const message = `The output '${name.text}' must be mapped to [${Object.keys(ends).join(' or ')}, attribute].`;
    report.error(keyword, 'bad-mapping', message);
    return undefined;
  }
  const slots = [...(second ? [{ name: second.text, capability: first.text }] : []), { name: first.text }];
  for (const { id, entity } of ends[keyword.text]!) {
    const attribute = slots.find((slot) => readableDeclaration(entity, 'attribute', slot));
    if (!attribute || BUILT_IN_ATTRIBUTES.includes(first.text)) continue;
    let { schema } = readableDeclaration(entity, 'attribute', attribute)!;
    const path = target.slice('capability' in attribute ? 3 : 2).map(({ text, core }) => {
      const step = core === 'integer' && schema.type !== 'map' && /^\d+$/.test(text) ? Number(text) : text;
      schema = childSchema(schema, step);
      return step;
    });
    return { output: name.text, instance: id, attribute, path };
  }
  const { entity } = ends[keyword.text]![0]!;
  if (BUILT_IN_ATTRIBUTES.includes(first.text))
    report.error(first, 'bad-mapping', `No operation may set '${first.text}'.`);
  else if (entity.type?.broken === false)
    report.unknown(first, 'attribute', readableNames(entity, 'attribute'), entity.label);
  return undefined;
}

/** TOSCA 2.0 writes `[SELF, TARGET, …]` and `[SELF, CAPABILITY, name, …]`. */
function withoutSteps(target: readonly Name[]): readonly Name[] {
  const [first, second] = target;
  if (!first || !isTosca2(first)) return target;
  const fromEnd =
    first.text === 'SELF' && (second?.text === 'SOURCE' || second?.text === 'TARGET') ? target.slice(1) : target;
  return fromEnd[1]?.text === 'CAPABILITY' ? fromEnd.toSpliced(1, 1) : fromEnd;
}
