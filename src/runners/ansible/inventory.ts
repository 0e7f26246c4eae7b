import type { Host, ProjectRun } from '../../executor/runner.js';
import { groupBy } from '../../support/group-by.js';
import { NULL, boolean, entry, isScalar, map, string, type Entries, type Value } from '../../values/value.js';
import type { Operation } from '../operation.js';
import type { Environment } from '../process/environment.js';
import { optionsWithKeys, type Connection } from '../ssh/connections.js';
import { keysFor } from '../ssh/known-keys.js';
import { identityPath, targetOf, type Target } from '../ssh/target.js';
import { formatVariables } from './variables.js';

const jinja = (text: string): Value => ({ ...string(text), authored: true });

/** One host, named `opera` as in xOpera. */
export function formatInventory(host: Host, { target, options }: Connection): string {
  const defaults: [string, Value][] = [];
  if (target.connection === 'local')
    defaults.push(['ansible_python_interpreter', jinja('{{ ansible_playbook_python }}')]);
  else {
    defaults.push(['ansible_user', string(target.user)]);
    // This name outranks `ansible_private_key_file`, so it must not hide a host's own.
    if (target.identityFile && !entry(host.variables, 'ansible_private_key_file'))
      defaults.push(['ansible_ssh_private_key_file', string(target.identityFile)]);
  }
  const variables = map([...new Map([...defaults, ...hostVariables(host, target, options)])]);
  return formatVariables(map([['all', map([['hosts', map([['opera', variables]])]])]]));
}

/**
 * Every started host, by its name and in its groups. Our defaults are variables of `all`, which anything that the
 * project says outranks. The keys of the other hosts go into a file of the operation's folder.
 */
export function formatProjectInventory({ own, others }: ProjectRun, operation: Operation): string {
  const { request, connection, folder, settings } = operation;
  const keys = folder.write(
    'other_hosts',
    others.map((host) => keysFor(targetOf(host, settings), host.knownHosts)).join(''),
  );
  const hosts = others.map((host): [string, Value] => {
    const target = targetOf(host, settings);
    return [host.name, map(hostVariables(host, target, optionsWithKeys(connection, keys, target)))];
  });
  const variables = hostVariables(request.host, connection.target, connection.options);
  // As Ansible's own implicit localhost has it.
  const python: Entries =
    own.name === 'localhost' ? [['ansible_python_interpreter', jinja('{{ ansible_playbook_python }}')]] : [];
  const members = groupBy(
    [own, ...others].flatMap(({ name, groups }) => groups.map((group) => ({ group, name }))),
    ({ group }) => group,
  );
  const children = [...members].map(([group, all]): [string, Value] => [
    group,
    map([['hosts', map(all.map(({ name }) => [name, NULL]))]]),
  ]);
  const all = map([
    [
      'hosts',
      map(
        [...hosts, [own.name, map([...python, ...variables])] as const].sort(([a], [b]) =>
          a.localeCompare(b, 'en', { numeric: true }),
        ),
      ),
    ],
    ['vars', map(projectDefaults(settings))],
    ['children', map(children)],
  ]);
  return formatVariables(map([['all', all]]));
}

function projectDefaults(settings: Environment): Entries {
  const { OPERA_SSH_USER: user, OPERA_SSH_IDENTITY_FILE: key, ANSIBLE_PYTHON_INTERPRETER: python } = settings;
  const interpreter = "{{ ansible_playbook_python if ansible_connection | default('') == 'local' else 'auto' }}";
  return [
    ...(user ? [['ansible_user', string(user)] as const] : []),
    ...(key ? [['ansible_private_key_file', string(identityPath(key))] as const] : []),
    ...(python ? [] : [['ansible_python_interpreter', jinja(interpreter)] as const]),
  ];
}

function hostVariables(host: Host, target: Target, options: readonly string[]): Entries {
  const variables = new Map<string, Value>([['ansible_host', string(host.address)]]);
  if (target.connection === 'local') variables.set('ansible_connection', string('local'));
  for (const [name, value] of host.variables) if (value.kind !== 'null') variables.set(name, value);

  // Also for a local host, as a play may choose SSH for itself.
  const own = variables.get('ansible_ssh_args');
  variables.set('ansible_ssh_args', {
    ...(isScalar(own) && own),
    ...string(`${options.join(' ')} ${target.baseOptions}`),
  });
  variables.set('ansible_host_key_checking', boolean(target.checksKeys));
  return [...variables];
}
