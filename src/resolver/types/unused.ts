import { reachable } from '../../graph/order.js';
import { groupBy } from '../../support/group-by.js';
import type { Definitions, Template } from '../../syntax/definitions.js';
import { SourceText } from '../../syntax/source-text.js';
import type { Span } from '../../syntax/tree.js';

/**
 * Tells whether a place lies in an imported type that nothing leads to. It goes by the words alone: a type counts as
 * used if a topology, an entry file's type or another used type has its name anywhere, under any prefix.
 */
export function unusedImportTest({ template, substitutes, inventory }: Definitions): (span: Span) => boolean {
  const templates = [template, ...substitutes, ...(inventory ? [inventory] : [])];
  let used: ReadonlySet<object> | undefined;
  return ({ source, start }) => {
    const document = templates.flatMap(({ documents }) => documents).find(({ version }) => version.source === source);
    const parts = [
      ...(document?.types.map((type) => ({ part: type, start: type.name.start })) ?? []),
      ...(document?.topology ? [{ part: document.topology, start: document.topology.span.start }] : []),
    ];
    const owner = parts.filter((each) => each.start <= start).sort((a, b) => b.start - a.start)[0];
    return owner !== undefined && !(used ??= usedParts(templates)).has(owner.part);
  };
}

function usedParts(templates: readonly Template[]): Set<object> {
  const documents = templates.flatMap((each) => each.documents);
  const bare = (name: string): string => name.slice(name.lastIndexOf(':') + 1);
  const byName = groupBy(
    documents.flatMap(({ types }) => types),
    ({ name }) => bare(name.text),
  );
  const roots = [
    ...documents.flatMap(({ topology }) => topology ?? []),
    ...templates.flatMap(({ entry }) => entry.types),
  ];
  return reachable<object>(roots, (part) => {
    if ('source' in part && 'text' in part) return byName.get(bare(part.text as string)) ?? [];
    return Object.values(part).filter(
      (inner: unknown): inner is object =>
        typeof inner === 'object' && inner !== null && !(inner instanceof SourceText),
    );
  });
}
