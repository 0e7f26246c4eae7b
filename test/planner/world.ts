import type { Model } from './random-topology.js';
import type { Data, Performed } from './rig.js';

interface Thing {
  number: number;
  running: boolean;
  deletions: number;
  size: number;
  label: number;
  url: string;
  peer?: string;
  /** The token of the thing that it was created on. */
  host?: string;
}

export const numberOf = (instance: string) => Number(/\d/.exec(instance)![0]);

/** What the operations of a random topology do to reality, and what they must never find there. */
export class World {
  readonly things = new Map<string, Thing>();
  readonly bindings = new Set<string>();
  readonly violations: string[] = [];
  model: Model = [];

  tokenOf(number: number | undefined) {
    return [...this.things].findLast(([, thing]) => thing.number === number && thing.deletions === 0)?.[0];
  }

  thingOf(number: number | undefined) {
    return this.things.get(this.tokenOf(number) ?? '');
  }

  perform({ instance, operation, inputs }: Performed): Data | undefined {
    const check = (holds: unknown, problem: string) =>
      holds || this.violations.push(`${operation} on ${instance}: ${problem}`);
    if (instance.includes('--')) return void this.performOnBinding(operation, inputs, check);

    const number = numberOf(instance);
    const node = this.model.find((candidate) => candidate.number === number);
    const { size, label, peer } = inputs as { size: number; label: number; peer?: string };
    if (['create', 'configure', 'start', 'apply'].includes(operation)) {
      for (const other of [
        ...Object.keys(node!.links).map(Number),
        ...(node!.host === undefined ? [] : [node!.host]),
      ]) {
        check(this.thingOf(other)?.running, `it requires ${other}, which is down`);
      }
    }
    let token = inputs.token as string | undefined;
    if (operation === 'create' && token === undefined) {
      check(!this.thingOf(number), 'it exists already');
      token = `t${this.things.size}`;
      this.things.set(token, {
        number,
        running: false,
        deletions: 0,
        size,
        label,
        url: '',
        host: this.tokenOf(node!.host),
      });
    }
    const thing = this.things.get(token ?? '');
    // Cleaning up after a create that failed before it made anything.
    if (!thing) return void check(operation === 'delete', 'it does not exist');
    check(thing.deletions === 0, 'it was deleted');
    check(!thing.host || this.things.get(thing.host)!.running, 'its host is down');

    switch (operation) {
      case 'create':
      case 'apply':
        check(thing.size === size, 'an immutable property changed');
        // Half of the replacements give the same url again, which then must not replace its readers.
        Object.assign(thing, {
          label,
          url: `${number % 2 ? token : ''}/${label}`,
          ...(operation === 'apply' && { peer }),
        });
        return { token: token!, url: thing.url, label };
      case 'configure':
        return void (thing.peer = peer);
      case 'start':
        return void (thing.running = true);
      case 'stop':
      case 'delete':
        check(![...this.bindings].some((binding) => binding.split('>').includes(token!)), 'it is still bound');
        check(operation === 'stop' || !thing.running, 'it was not stopped');
        thing.running = false;
        return void (operation === 'delete' && thing.deletions++);
      default:
        return { label: thing.label };
    }
  }

  private performOnBinding(
    operation: string,
    { source, target }: Data,
    check: (holds: unknown, problem: string) => void,
  ) {
    const binding = `${source}>${target}`;
    if (operation === 'add_target') {
      check(this.things.get(source as string)?.running && this.things.get(target as string)?.running, 'an end is down');
      this.bindings.add(binding);
    } else if (operation === 'remove_target') {
      this.bindings.delete(binding);
    }
  }
}
