import { cached } from '../support/cached.js';
import type { Name } from '../syntax/definitions.js';
import { markBySchema } from '../values/conform.js';
import type { Schema } from '../values/schema.js';
import { formatPath, valueAt, withValueAt, type Path, type Value } from '../values/value.js';

export type Marker = (value: Value) => Value;

/** The parts of inputs that fill places with secrets, and so are secrets wherever else they go. */
export class SecretInputs {
  private readonly uses = new Map<Name, Map<Schema, Map<string, Path>>>();

  get isEmpty(): boolean {
    return this.uses.size === 0;
  }

  add(input: Name, path: Path, destination: Schema): void {
    const destinations = cached(this.uses, input, () => new Map());
    cached(destinations, destination, () => new Map()).set(formatPath(path), path);
  }

  /** Unset if the input fills no secret. */
  markerOf(input: Name): Marker | undefined {
    const destinations = this.uses.get(input);
    if (!destinations) return undefined;
    return (given) => {
      let value = given;
      for (const [destination, paths] of destinations) {
        for (const path of paths.values()) {
          const part = valueAt(value, path);
          if (part) value = withValueAt(value, path, markBySchema(part, destination))!;
        }
      }
      return value;
    };
  }
}
