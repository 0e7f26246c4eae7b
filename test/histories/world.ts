// What the operations of a history do to reality, and what they must never find there.
import type { Data, Performed } from '../planner/rig.js';

export interface Thing {
  readonly token: string;
  readonly number: number;
  readonly index: number;
  readonly generation: number;
  /** `retained` is forgotten and left running, and `vanished` was deleted by hand. */
  fate: 'exists' | 'deleted' | 'retained' | 'vanished';
  /** The state has shown that it knows the token. */
  isKnown: boolean;
  running: boolean;
  /** It has passed a check since it was last started or updated. */
  checked: boolean;
  size: number;
  label: number;
  appliedLabel: number;
  secret?: string;
  url: string;
  peer?: unknown;
  playbook?: string;
}

export const indexOf = (instance: string) => Number(/_(\d+)/.exec(instance)![1]);

/** Which promise or rule was broken comes first in the message, so that a test can tell them apart. */
export class Broken extends Error {
  constructor(rule: string, detail: string) {
    super(`${rule}: ${detail}`);
  }
}

export function demand(holds: unknown, rule: string, detail: string): asserts holds {
  if (!holds) throw new Broken(rule, detail);
}

export class World {
  readonly things = new Map<string, Thing>();
  /** As `source>target`, by their tokens. */
  readonly bindings = new Set<string>();
  /** The operations, as `delete t3`, whose end the state may not have seen. Only these may be repeated. */
  readonly inFlight = new Set<string>();
  /** The value of the ephemeral input in this run. */
  key = '';

  existing(number?: number, index?: number) {
    return [...this.things.values()].filter(
      (thing) =>
        thing.fate === 'exists' && thing.number === (number ?? thing.number) && thing.index === (index ?? thing.index),
    );
  }

  /** By its token, or where that leads to nothing by the name that `create` gave it, as a playbook would look it up. */
  thingOf({ instance, inputs }: Performed) {
    const known = this.things.get(inputs.token as string);
    if (known && known.fate !== 'deleted') return known;
    const generation = inputs.opera_generation ?? 1;
    const named = this.existing(inputs.number as number, indexOf(instance)).find(
      (thing) => thing.generation === generation && !thing.isKnown,
    );
    return named ?? known;
  }

  perform(performed: Performed): Data | undefined {
    const { instance, operation, inputs } = performed;
    const check = (holds: unknown, rule: string, problem: string) =>
      demand(holds, rule, `${operation} on ${instance}: ${problem}`);
    if (instance.includes('--')) return void this.bind(performed, check);
    check(inputs.key === this.key, 'ephemeral input', `it got ${inputs.key as string}`);

    const thing = this.thingOf(performed) ?? (operation === 'create' ? this.make(performed) : undefined);
    // Cleaning up after a create that failed before it made anything.
    if (!thing) return void check(operation === 'delete', 'order', 'it does not exist');
    if (inputs.token === thing.token) thing.isKnown = true;
    if (thing.fate === 'vanished' && operation === 'read') return { opera_exists: false };
    const isRepeat = this.inFlight.has(`delete ${thing.token}`);
    // What an interrupted undeploy had deleted is created again.
    if (thing.fate === 'deleted' && operation === 'create' && isRepeat)
      return this.perform({ ...performed, inputs: { ...inputs, token: undefined } });
    check(thing.fate === 'exists' || (operation === 'delete' && isRepeat), 'deleted once', `it is ${thing.fate}`);
    return this.change(thing, performed, check);
  }

  private make({ instance, inputs }: Performed): Thing {
    const { number, size, label, opera_generation: generation = 1 } = inputs as Record<string, number>;
    const token = `t${this.things.size}`;
    const thing = {
      token,
      number,
      index: indexOf(instance),
      generation,
      fate: 'exists',
      size,
      label,
      appliedLabel: NaN,
    } as Thing;
    this.things.set(token, thing);
    return thing;
  }

  private change(
    thing: Thing,
    { operation, inputs, playbook }: Performed,
    check: (holds: unknown, rule: string, problem: string) => void,
  ) {
    const { size, label, secret, peer } = inputs as { size: number; label: number; secret?: string; peer?: string };
    switch (operation) {
      case 'create':
      case 'apply':
        check(thing.size === size, 'immutable', 'its size changed');
        // Half of the replacements give the same url again, which then must not replace its readers.
        if (thing.appliedLabel !== label) thing.url = `${thing.number % 2 ? thing.token : ''}/${label}`;
        Object.assign(thing, { label, appliedLabel: label, secret, checked: false }, operation === 'apply' && { peer });
        return { token: thing.token, url: thing.url, label };
      case 'configure':
        return void Object.assign(thing, { peer, playbook, checked: false });
      case 'start':
        return void Object.assign(thing, { running: true, checked: false });
      case 'check':
        check(thing.running, 'order', 'it is not running');
        return void (thing.checked = true);
      case 'stop':
      case 'delete':
        check(
          ![...this.bindings].some((binding) => binding.split('>').includes(thing.token)),
          'order',
          'it is still bound',
        );
        check(operation === 'stop' || !thing.running, 'order', 'it was not stopped');
        return void Object.assign(thing, { running: false }, operation === 'delete' && { fate: 'deleted' });
      case 'read':
        return { label: thing.label, url: thing.url };
      default:
        return { note: this.key.replace(/\D/g, '') };
    }
  }

  private bind({ operation, inputs }: Performed, check: (holds: unknown, rule: string, problem: string) => void) {
    const ends = [inputs.source, inputs.target] as string[];
    if (operation === 'remove_target') this.bindings.delete(ends.join('>'));
    if (operation !== 'add_target') return;
    check(
      ends.every((end) => end?.startsWith('existing') || this.things.get(end)?.running),
      'order',
      `an end of ${ends.join('>')} is down`,
    );
    this.bindings.add(ends.join('>'));
  }

  /** Deletes a thing by hand, with whatever was bound to it or from it. */
  vanish(thing: Thing) {
    Object.assign(thing, { fate: 'vanished', running: false });
    for (const binding of this.bindings) if (binding.split('>').includes(thing.token)) this.bindings.delete(binding);
  }
}
