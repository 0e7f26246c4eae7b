import type { Scope } from '../functions/evaluate.js';
import type { Spec } from '../model/topology.js';
import { declarationOf, fieldValue } from '../records/fields.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { STAND_IN, hasStandIn } from '../values/stand-in.js';
import { NULL, isScalar, markSensitive, transform, valueAt, type Entries, type Value } from '../values/value.js';

export type SpecOf = (id: string) => Spec | undefined;

/** The values that one run was given for ephemeral inputs. They go to operations, and nowhere else. */
export class EphemeralValues {
  private readonly secrets = new KnownSecrets();

  constructor(private readonly values: ReadonlyMap<string, Value> = new Map()) {
    for (const value of values.values()) this.secrets.learn(value, true);
  }

  /** `scope` with the real values. Where it answers with a stand-in, the declaration is evaluated again. */
  revealedIn(scope: Scope, specOf: SpecOf): Scope {
    const revealed: Scope = {
      ephemeral: ({ name, default: fallback }) => {
        const value = this.values.get(name) ?? fallback;
        return value && markSensitive(value);
      },
      read: (read) => {
        const value = scope.read(read);
        if (!value || !hasStandIn(value)) return value;
        const spec = specOf(read.instance);
        return filledIn(value, spec && fieldValue(declarationOf(spec, read), revealed));
      },
    };
    return revealed;
  }

  /** An operation may report a value back, as a refresh does that reads all of a node's settings. */
  takenOutOf(outputs: Entries): Entries {
    if (this.values.size === 0) return outputs;
    const withheld = (part: Value): Value =>
      isScalar(part) && this.secrets.redact(part.text) !== part.text ? STAND_IN : part;
    return outputs.map(([name, value]) => [name, transform(value, withheld)]);
  }
}

/** Only the stand-ins are replaced, as an operation may have reported the parts beside them. */
function filledIn(value: Value, real: Value | undefined): Value | undefined {
  if (value.ephemeral) return real;
  if (value.kind === 'list')
    return { ...value, items: value.items.map((item, index) => filledIn(item, valueAt(real, [index])) ?? NULL) };
  if (value.kind !== 'map') return value;
  const entries = value.entries.flatMap(([key, child]) => {
    const filled = filledIn(child, valueAt(real, [key]));
    return filled ? [[key, filled] as const] : [];
  });
  return { ...value, entries };
}
