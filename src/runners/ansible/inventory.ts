import type { Host } from '../../executor/runner.js';
import { boolean, entry, isScalar, map, string, type Value } from '../../values/value.js';
import type { Connection } from '../ssh/connections.js';
import { formatVariables } from './variables.js';

/** One host, named `opera` as in xOpera. */
export function formatInventory(host: Host, { target, options }: Connection): string {
  const variables = new Map<string, Value>([['ansible_host', string(host.address)]]);
  if (target.connection === 'local') {
    variables.set('ansible_connection', string('local'));
    variables.set('ansible_python_interpreter', { ...string('{{ ansible_playbook_python }}'), authored: true });
  } else {
    variables.set('ansible_user', string(target.user));
    // This name outranks `ansible_private_key_file`, so it must not hide a host's own.
    if (target.identityFile && !entry(host.variables, 'ansible_private_key_file')) {
      variables.set('ansible_ssh_private_key_file', string(target.identityFile));
    }
  }
  for (const [name, value] of host.variables) if (value.kind !== 'null') variables.set(name, value);

  // Also for a local host, as a play may choose SSH for itself.
  const own = variables.get('ansible_ssh_args');
  variables.set('ansible_ssh_args', {
    ...(isScalar(own) && own),
    ...string(`${options.join(' ')} ${target.baseOptions}`),
  });
  variables.set('ansible_host_key_checking', boolean(target.checksKeys));
  return formatVariables(map([['all', map([['hosts', map([['opera', map([...variables])]])]])]]));
}
