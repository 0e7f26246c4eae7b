// A host's new address is only recorded, and may or may not lead to the same machine. So each instance that was
// built there remembers the old address, and is torn down at it.

import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Spec } from '../model/topology.js';
import { addressOf, formerAddressOf } from '../records/address.js';
import { isExternal, type FormerAddress, type InstanceRecord, type Records } from '../records/record.js';
import { CurrentView, type WantedSpecs } from '../records/views.js';
import { cached } from '../support/cached.js';
import { groupBy } from '../support/group-by.js';
import { unlessEmpty } from '../support/lists.js';
import { listed } from '../support/words.js';
import type { Change } from './change.js';

/** The records with the addresses that they leave when `wanted` is adopted, and a warning for each such host. */
export function noteFormerAddresses(
  records: Records,
  wanted: WantedSpecs,
  changes: readonly Change[],
  rest?: CurrentView,
): { records: Records; warnings: Diagnostic[] } {
  const views = [undefined, wanted].map((specs) => new CurrentView(records, specs, rest));
  const known = new Map<string, (string | undefined)[]>();
  const addresses = (machine: string): (string | undefined)[] =>
    cached(known, machine, () => views.map((view) => addressOf(machine, view)));
  const going = new Set(changes.filter(tearsDown).map(({ id }) => id));

  const noted = new Map(records);
  const staying: (FormerAddress & { record: InstanceRecord })[] = [];
  for (const [id, record] of records) {
    // One that is still being built goes on at the new address, as when a mistyped one is mended.
    if (!record.wasStarted || isExternal(record.spec)) continue;
    const former = machinesOf(record.spec).flatMap((machine): FormerAddress[] => {
      const [before, after] = addresses(machine);
      const address = formerAddressOf(record, machine) ?? before;
      // An edit that is taken back is recorded only after the teardown, which still needs the note.
      return address === undefined || (address === before && address === after) ? [] : [{ machine, address }];
    });
    if (JSON.stringify(former) !== JSON.stringify(record.formerAddresses ?? []))
      noted.set(id, { ...record, formerAddresses: unlessEmpty(former) });
    const left = former.filter(({ machine, address }) => address !== addresses(machine)[1]);
    if (!going.has(id)) for (const each of left) staying.push({ ...each, record });
  }

  const warnings = [...groupBy(staying, ({ machine, address }) => `${machine}\0${address}`).values()].map((group) => {
    const { machine, address } = group[0]!;
    const host = wanted.get(machine) ?? records.get(machine)?.spec;
    const guests = group.map(({ record }) => record.spec);
    const replaced = host && !isExternal(host) ? [machine] : [...new Set(guests.map(ownerOf))];
    return warning(
      'host-moved',
      `${machine} has a new address, but ${listed(
        guests.map(({ id }) => id),
        ', ',
        5,
      )} ${guests.length > 1 ? 'were' : 'was'} built at ${address} and will be torn down there`,
      `If it is another machine, move what it hosts with 'opera update ${replaced.map((id) => `--replace ${id}`).join(' ')}'. ` +
        `If it is the same one, run 'opera state accept ${machine}'.`,
    );
  });
  return { records: noted, warnings };
}

function tearsDown({ action, conditional }: Change): boolean {
  return !conditional && (action === 'delete' || action === 'replace' || action === 'rebind');
}

const ownerOf = (spec: Spec): string => (spec.kind === 'node' ? spec.id : spec.source);

function machinesOf(spec: Spec): string[] {
  const own = spec.kind === 'node' ? spec.machine : undefined;
  return [...new Set([own, ...spec.operations.map(({ host }) => host)])].filter((machine) => machine !== undefined);
}
