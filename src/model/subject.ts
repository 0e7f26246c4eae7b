import type { Path } from '../values/value.js';
import type { Slot } from './expression.js';

/** The part of an instance that a difference is about. `path` leads to a leaf inside the value. */
export type Subject =
  | { readonly kind: 'identity'; readonly aspect: 'type' | 'host' | 'role' | 'requirement' }
  | { readonly kind: 'property' | 'attribute'; readonly slot: Slot; readonly path: Path }
  | { readonly kind: 'artifact'; readonly name: string; readonly part: 'file' | 'deploy_path' }
  | { readonly kind: 'implementation'; readonly operation: string; readonly part: 'primary' | 'dependencies' }
  | { readonly kind: 'input'; readonly operation: string; readonly name: string; readonly path: Path };

export function slotSubject(kind: 'property' | 'attribute', { name, capability }: Slot, path: Path = []): Subject {
  return { kind, slot: { name, capability }, path };
}

/** Where a template declares the subject, as plans print it. */
export function pathOf(subject: Subject): Path {
  switch (subject.kind) {
    case 'identity':
      return [subject.aspect];
    case 'property':
    case 'attribute': {
      const { name, capability } = subject.slot;
      const section = subject.kind === 'property' ? 'properties' : 'attributes';
      return [...(capability === undefined ? [] : ['capabilities', capability]), section, name, ...subject.path];
    }
    case 'artifact':
      return ['artifacts', subject.name, ...(subject.part === 'file' ? [] : [subject.part])];
    case 'implementation':
      return [...operationPath(subject.operation), subject.part];
    case 'input':
      return [...operationPath(subject.operation), 'inputs', subject.name, ...subject.path];
  }
}

export function operationPath(name: string): Path {
  const dot = name.lastIndexOf('.');
  return ['interfaces', name.slice(0, dot), 'operations', name.slice(dot + 1)];
}

/** The whole property, attribute or input that a leaf belongs to. */
export function wholeOf(subject: Subject): Subject {
  return 'path' in subject ? { ...subject, path: [] } : subject;
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => String(step) === String(path[index]));
}

export function isWithin(inner: Subject, outer: Subject): boolean {
  return startsWith(pathOf(inner), pathOf(outer));
}

export function isFileOf(operation: string, subject: Subject): boolean {
  return subject.kind === 'implementation' && subject.operation === operation;
}
