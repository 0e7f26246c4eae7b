import type { FileRef } from '../model/sources.js';
import type { Field, Spec } from '../model/topology.js';
import type { Document } from '../syntax/definitions.js';
import { TypingCache } from './expressions/typing.js';
import type { Type } from './types/hierarchy.js';
import type { Declaration } from './types/schemas.js';

/** What one resolution makes once, for all the instances that use it. */
export class SharedParts {
  readonly typing = new TypingCache();
  /** By path, origin and digest. */
  readonly files = new Map<string, FileRef>();
  readonly typeNames = new Map<Type, Pick<Spec, 'type' | 'namesakes'>>();
  /** The first operation input made from each declaration, which later ones share if they are the same. */
  readonly firstInputs = new Map<Declaration, Field>();
  /** The last field made from each declaration, by capability, which the next instance shares if it is the same. */
  readonly lastFields = new Map<Declaration, Map<string | undefined, Field>>();
  /** The documents that can substitute a node. */
  substitutes?: readonly Document[];
  /** The names that node types give their capabilities. */
  capabilityNames?: ReadonlySet<string>;
}
