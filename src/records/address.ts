import type { Scope } from '../functions/evaluate.js';
import { isScalar } from '../values/value.js';
import { orUnset } from './fields.js';
import type { InstanceRecord } from './record.js';

/** The attributes at which a host is reached, the preferred one first. */
export const ADDRESS_ATTRIBUTES: readonly string[] = ['public_address', 'private_address'];

/** Where a Compute instance is reached, as `scope` sees it. A null or empty address is none. */
export function addressOf(machine: string, scope: Scope): string | undefined {
  for (const name of ADDRESS_ATTRIBUTES) {
    const value = orUnset(() => scope.read({ kind: 'attribute', instance: machine, name }));
    if (isScalar(value) && value.text !== '') return value.text;
  }
  return undefined;
}

/** Where an instance was built, if that host's address was edited since. */
export function formerAddressOf(record: InstanceRecord, machine: string | undefined): string | undefined {
  return record.formerAddresses?.find((former) => former.machine === machine)?.address;
}

/** For an address with a port, which ssh would take for a name. An IPv6 address has a port only after brackets. */
export function portHint(address: string): string | undefined {
  const port = /^(?:[^:]+|\[.+\]):(\d+)$/.exec(address)?.[1];
  return port && `Leave the port out of the address, and give the host the metadata 'ansible_port: ${port}'.`;
}
