import type { TypeKind } from '../../syntax/definitions.js';
import type { Span } from '../../syntax/tree.js';
import { Reporter } from '../report.js';
import type { Type } from './hierarchy.js';

// A lifecycle is stored as `Standard` or `Configure`, whatever a TOSCA 2.0 author calls the interface.

const LIFECYCLE_OF: Partial<Record<TypeKind, 'Standard' | 'Configure'>> = {
  node: 'Standard',
  relationship: 'Configure',
};

export const underscored = (operation: string): string => operation.replaceAll('-', '_');

export function mayBeLifecycle(owner: TypeKind, name: string, type: Type | undefined): boolean {
  const lifecycle = LIFECYCLE_OF[owner];
  return lifecycle !== undefined && (type?.role === lifecycle || name.toLowerCase() === lifecycle.toLowerCase());
}

/** Takes interfaces by their written names, and gives them by their stored ones. One of a lifecycle's type wins over one of its name. */
export function byStoredName<Shape extends { readonly type?: Type; readonly writtenAs?: string }>(
  interfaces: ReadonlyMap<string, Shape>,
  owner: TypeKind,
  span: Span,
  report: Reporter,
): ReadonlyMap<string, Shape> {
  const lifecycle = LIFECYCLE_OF[owner];
  const candidates = [...interfaces].filter(([name, { type }]) => mayBeLifecycle(owner, name, type));
  const ofType = candidates.filter(([, { type }]) => type?.role === lifecycle);
  const [chosen, ...others] = (ofType.length > 0 ? ofType : candidates).map(([name]) => name);
  if (chosen === undefined || lifecycle === undefined) return interfaces;
  const rival = others[0] ?? (chosen !== lifecycle && interfaces.has(lifecycle) ? lifecycle : undefined);
  if (rival !== undefined) {
    const message = `Both '${chosen}' and '${rival}' could be the lifecycle of this ${owner}.`;
    report.error(span, 'duplicate-name', message, `Leave only one interface of the type or name ${lifecycle}.`);
    return interfaces;
  }
  return new Map(
    [...interfaces].map(([name, shape]) =>
      name === chosen ? [lifecycle, { ...shape, writtenAs: name }] : [name, shape],
    ),
  );
}
