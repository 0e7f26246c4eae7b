import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, posix, resolve } from 'node:path';
import { attempt } from '../../diagnostics/attempt.js';
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { listed } from '../../source/ansible-config.js';
import { parseYaml } from '../../source/yaml.js';
import { SourceText } from '../../syntax/source-text.js';
import { at, child, type ScalarNode, type TreeNode } from '../../syntax/tree.js';
import type { ProjectFiles } from './files.js';
import { isInside } from './settings.js';

const REQUIREMENTS = /^((roles|collections)\/)?requirements\.ya?ml$/;

/** A warning for each role and collection of a `requirements.yml` that Ansible would not find. */
export function missingRequirements(
  files: ProjectFiles,
  shownAs: string,
  origin: string,
  env: NodeJS.ProcessEnv,
): Diagnostic[] {
  const finder = (variable: string, configured: readonly string[], kind: string, more: readonly string[]) => {
    const given = env[variable] === undefined ? configured : listed(env[variable], ':');
    const folders = [
      kind,
      ...(given.length > 0
        ? given
        : [`${env.ANSIBLE_HOME ?? '~/.ansible'}/${kind}`, `/usr/share/ansible/${kind}`, `/etc/ansible/${kind}`]),
      ...more,
    ];
    return (path: string): boolean =>
      folders.some((written) => {
        const folder = written.replace(/\/ansible_collections$/, '');
        if (isInside(folder)) return files.at(posix.join(folder, path)).length > 0;
        return existsSync(
          resolve(
            origin,
            folder.replace(/^(~|\$HOME)/, () => env.HOME ?? homedir()),
            path,
          ),
        );
      });
  };
  return files
    .at('.')
    .filter((path) => REQUIREMENTS.test(path))
    .flatMap((path) => {
      const parsed = attempt(() => parseYaml(new SourceText(join(shownAs, path), files.text(path), 'template')).tree);
      if (!parsed.ok) return [];
      const hasRole = finder('ANSIBLE_ROLES_PATH', files.settings.roles, 'roles', []);
      const hasCollection = finder(
        'ANSIBLE_COLLECTIONS_PATH',
        files.settings.collections,
        'collections',
        pythonFolders(env),
      );
      const roles = namesIn(child(parsed.value, 'roles') ?? parsed.value).filter(
        ({ text }) => !hasRole(roleName(text)),
      );
      // The name of a collection that comes from a URL or a file is known only once it is fetched.
      const collections = namesIn(child(parsed.value, 'collections')).filter(
        ({ text }) => /^\w+\.\w+$/.test(text) && !hasCollection(`ansible_collections/${text.replace('.', '/')}`),
      );
      const hint = `opera installs nothing. Run 'ansible-galaxy install -r ${path}' in ${shownAs}.`;
      const missing = (what: string, name: string, node: ScalarNode): Diagnostic => ({
        ...at(node, warning('missing-requirement', `The ${what} ${name} is not installed.`, hint)),
      });
      return [
        ...roles.map((node) => missing('role', roleName(node.text), node)),
        ...collections.map((node) => missing('collection', node.text, node)),
      ];
    });
}

function namesIn(list: TreeNode | undefined): ScalarNode[] {
  const names =
    list?.kind === 'list' ? list.items.map((item) => child(item, 'name') ?? child(item, 'src') ?? item) : [];
  return names.filter((node) => node.kind === 'scalar');
}

/** The folder that `ansible-galaxy` gives a role written as `source[,version[,name]]`. */
function roleName(text: string): string {
  const [source = '', , name] = text.split(',');
  return name ?? posix.basename(source).replace(/\.(git|tar\.gz)$/, '');
}

/** Where the `ansible` package keeps its collections: beside the `ansible-playbook` on PATH. */
function pythonFolders(env: NodeJS.ProcessEnv): string[] {
  const program = (env.PATH ?? '')
    .split(delimiter)
    .map((folder) => resolve(folder, 'ansible-playbook'))
    .find(existsSync);
  const lib = program === undefined ? '' : join(dirname(realpathSync(program)), '../lib');
  const pythons = existsSync(lib) ? readdirSync(lib).filter((name) => name.startsWith('python')) : [];
  return pythons.flatMap((python) => ['site-packages', 'dist-packages'].map((name) => join(lib, python, name)));
}
