// The machines of a history: where each thing was built, and which SSH key each machine has.
import { runOperation } from '../../src/commands/run.js';
import { trustHost } from '../../src/commands/state-trust.js';
import type { Diagnostic, OperaError } from '../../src/index.js';
import type { Performed, Rig } from '../planner/rig.js';
import { addressOf, machines, nameOf, wanted, type Model } from './model.js';
import { demand, type Thing, type World } from './world.js';

const machineAt = (address: string) => Number(/^m(\d)-/.exec(address)?.[1] ?? NaN);

export class Machines {
  /** How often each machine was given a new key, by its number. */
  private readonly rekeyed = new Map<number, number>();
  /** The addresses at which the operations of each thing ran, since its `create`. */
  private readonly visited = new Map<Thing, Set<string>>();
  /** Where each thing that has served must be torn down. */
  private readonly builtAt = new Map<Thing, string>();

  constructor(
    private readonly rig: Rig,
    private readonly world: World,
  ) {
    rig.keyAt = (address) => (address === 'localhost' ? '' : `key ${this.rekeyed.get(machineAt(address)) ?? 0}`);
  }

  /** A thing whose bring-up ended after its machine had moved was built at no one address. */
  noteServing(things: Iterable<Thing>) {
    const files = [...this.rig.store.documents].flatMap(([key, text]) => (key.startsWith('instances/') ? text : []));
    for (const thing of things) {
      const [address, ...others] = this.visited.get(thing) ?? [];
      if (address && others.length === 0 && files.some((text) => text.includes(address)))
        this.builtAt.set(thing, address);
      this.visited.delete(thing);
    }
  }

  noteOperation({ instance, operation, address }: Performed, thing: Thing | undefined) {
    if (!thing || instance.includes('--')) return;
    if (operation === 'create') {
      this.builtAt.delete(thing);
      this.visited.set(thing, new Set());
    }
    this.visited.get(thing)?.add(address);
    const built = this.builtAt.get(thing) ?? address;
    if (operation === 'stop' || operation === 'delete')
      demand(built === address, 'torn down where built', `${instance} was built at ${built}, not ${address}`);
  }

  forget(things: readonly Thing[]) {
    for (const thing of things) for (const known of [this.builtAt, this.visited]) known.delete(thing);
  }

  checkMovesAreNamed(model: Model, warnings: readonly Diagnostic[]) {
    for (const machine of machines(model)) {
      const hasMoved = this.world
        .existing()
        .map((thing) => this.builtAt.get(thing) ?? '')
        .some((address) => machineAt(address) === machine.number && address !== addressOf(machine));
      const isNamed = warnings.some(
        ({ code, message }) => code === 'host-moved' && message.startsWith(nameOf(machine)),
      );
      demand(isNamed || !hasMoved, 'a plan hides nothing', `no warning says that ${nameOf(machine)} has moved`);
    }
  }

  /** Says of each machine that its new address leads to the same one. */
  async acceptMoves(model: Model, template: object) {
    for (const machine of machines(model)) {
      await this.rig.accept(nameOf(machine), template);
      for (const [thing, address] of this.builtAt)
        if (machineAt(address) === machine.number) this.builtAt.set(thing, addressOf(machine));
    }
  }

  /** A machine with a new key is refused, until the advice of the refusal is followed. */
  async changeKey(model: Model) {
    const guest = wanted(model).find(({ host }) => model.nodes[host ?? -1]?.form === 'machine');
    if (!guest) return;
    const poke = () => runOperation({ ...this.rig.common, node: nameOf(guest), operation: 'Manage.poke' });
    this.rekeyed.set(guest.host!, (this.rekeyed.get(guest.host!) ?? 0) + 1);
    const refused = await poke().then(
      () => undefined,
      (thrown: OperaError) => thrown,
    );
    const name = /'opera state trust (\w+)'/.exec(refused?.diagnostics[0]?.hint ?? '')?.[1];
    demand(name, 'host key', `the new key of the host of ${nameOf(guest)} was not refused`);
    await trustHost({ ...this.rig.common, name });
    await poke().catch((thrown: Error) => demand(false, 'advice works', thrown.message));
  }

  checkKeysAreForgotten() {
    const stored = JSON.stringify([...this.rig.store.documents].filter(([key]) => key.startsWith('records/')));
    demand(!stored.includes('knownHosts'), 'host key', 'the key of an undeployed machine is still trusted');
  }
}
