import { error, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { NO_ADDRESS_HINT, formerAddressFor, machineOf, settingsOf } from '../../executor/request.js';
import type { Read } from '../../model/expression.js';
import type { Spec } from '../../model/topology.js';
import type { OperationStep, Schedule } from '../../planner/tasks/task.js';
import { ADDRESS_ATTRIBUTES, addressOf, portHint } from '../../records/address.js';
import { readFinder } from '../../records/read-finder.js';
import { CurrentView } from '../../records/views.js';
import { groupBy } from '../../support/group-by.js';
import { listed } from '../../support/words.js';

/** With one of these, Ansible does not connect to the address itself. */
const OVERRIDES = ['ansible_host', 'ansible_ssh_host', 'ansible_connection'];

/** Finds the hosts that the calls could not reach, whatever the calls report. */
export function checkHosts(calls: readonly OperationStep[], schedule: Schedule, lenient: boolean): Diagnostic[] {
  const { records, wanted } = schedule;
  const bringUp = calls.filter(({ mode }) => mode !== 'teardown');
  const reportedTo = new Set(
    bringUp.flatMap(({ spec, operation }) =>
      operation ? [spec.id, ...operation.outputs.map(({ instance }) => instance)] : [],
    ),
  );
  const specOf = (id: string): Spec | undefined => wanted.get(id) ?? records.get(id)?.spec;
  const findReported = readFinder(specOf, (read) => read.kind === 'attribute' && reportedTo.has(read.instance));
  const mayBeReported = (instance: string): boolean => {
    const reads = ADDRESS_ATTRIBUTES.map((name): Read => ({ kind: 'attribute', instance, name }));
    return findReported(reads).length > 0;
  };

  const check = (some: readonly OperationStep[], view: CurrentView): Diagnostic[] =>
    [...groupBy(some, machineOf)].flatMap(([machine, onIt]) => {
      const spec = machine === undefined ? undefined : specOf(machine);
      if (spec?.kind !== 'node' || mayBeReported(spec.id)) return [];
      const address = addressOf(spec.id, view);
      if (address === undefined) return [noAddress(spec.id, onIt, lenient)];
      const hint = portHint(address);
      if (!hint || settingsOf(spec, view).some(([name]) => OVERRIDES.includes(name))) return [];
      return [error('no-address', `The address of the host ${spec.id} holds a port`, hint)];
    });
  const teardown = calls.filter((call) => call.mode === 'teardown' && formerAddressFor(call, records) === undefined);
  return [...check(teardown, new CurrentView(records)), ...check(bringUp, new CurrentView(records, wanted))];
}

function noAddress(machine: string, calls: readonly OperationStep[], lenient: boolean): Diagnostic {
  const users = listed([...new Set(calls.map(({ spec }) => spec.id))], ', ', 5);
  const message = `The host ${machine} has no address and nothing can report one, but operations of ${users} run on it`;
  if (!calls.every(({ operation }) => operation?.language === 'ansible'))
    return error('no-address', message, NO_ADDRESS_HINT);
  return lenient
    ? warning('no-address', `${message}; only their plays for localhost can succeed`, NO_ADDRESS_HINT)
    : error('no-address', message, `${NO_ADDRESS_HINT} If all their plays are for localhost, --lenient runs them.`);
}
