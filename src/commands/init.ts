import { lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { refusal, warning } from '../diagnostics/diagnostic.js';
import { warn, type CommonOptions } from '../engine/options.js';
import { holdsAnsibleProject, starterFromAnsible } from '../engine/starter-from-ansible.js';
import { GREETING_FILE, starterFiles } from '../engine/starter-project.js';
import { STARTER_VERSIONS } from '../engine/starter-versions.js';

export interface InitOptions extends CommonOptions {
  /** It is made if it is missing. Default: the working folder. */
  readonly folder?: string;
  /** The version that the template is written in. Default: 1.3. */
  readonly tosca?: '1.3' | '2.0';
}

export interface Started {
  readonly files: string[];
  readonly from: 'nothing' | 'ansible-project';
}

/** Writes a small working project, or a template for the Ansible project that is there, and says which files it wrote. It overwrites nothing. */
export function init(options: InitOptions = {}): Started {
  const { folder = '.' } = options;
  const isFromAnsible = holdsAnsibleProject(folder);
  const version = STARTER_VERSIONS[options.tosca ?? '1.3'];
  const files = (isFromAnsible ? starterFromAnsible(folder, version) : starterFiles(resolve(folder), version)).set(
    ...version.schemaCopy(),
  );
  const ignored = ['.opera/', isFromAnsible ? '.opera-*/' : GREETING_FILE];
  const isTaken = (name: string): boolean => lstatSync(join(folder, name), { throwIfNoEntry: false }) !== undefined;
  const isNoFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;

  const inTheWay = [folder, ...[...files.keys()].map((name) => join(folder, dirname(name)))].find(isNoFolder);
  const taken = inTheWay ? [inTheWay] : [...files.keys()].filter(isTaken).map((name) => join(folder, name));
  if (taken.length > 0)
    throw refusal(
      'file-exists',
      `${taken.join(', ')} already ${taken.length === 1 ? 'exists' : 'exist'}, so nothing was written`,
      "Name a new folder, as in 'opera init hello'.",
    );

  if (isTaken('.gitignore'))
    warn(options, [
      warning('file-exists', `${join(folder, '.gitignore')} is left as it is`, `Add ${ignored.join(' and ')} to it.`),
    ]);
  else files.set('.gitignore', `${ignored.join('\n')}\n`);

  const written = [...files].map(([name, text]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
    return path;
  });
  return { files: written, from: isFromAnsible ? 'ansible-project' : 'nothing' };
}
