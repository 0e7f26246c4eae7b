import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, posix, relative } from 'node:path';
import { refusal, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { LIMITS } from '../../diagnostics/limits.js';
import { isUrl } from '../../source/address.js';
import { listed, parseAnsibleConfig } from '../../source/ansible-config.js';
import { onDisk } from '../../source/disk.js';
import type { LoadRequest } from '../request.js';
import type { RootReader } from '../root-reader.js';
import { ProjectFiles } from './files.js';
import { IGNORE_FILE, isSavedPlan, looksLikeInputs, pathFilter } from './left-out.js';
import { LoadedProject, outsideWarning } from './project.js';
import { missingRequirements } from './requirements.js';
import { isAbsolute, isInside, settingsOf, type ProjectSettings } from './settings.js';

/** What tells the template's own files from the project's. */
export interface Surroundings extends Pick<LoadRequest, 'env' | 'inputs' | 'privateFiles'> {
  readonly inputNames: ReadonlySet<string>;
}

/** Reads the folder that `opera.ansible_project` names, less what is left out. Throws an `OperaError` if it cannot. */
export async function readProject(
  reader: RootReader,
  path: string,
  surroundings: Surroundings,
  report: (diagnostic: Diagnostic) => void,
): Promise<LoadedProject> {
  if (isUrl(path))
    throw refusal('bad-metadata', 'An Ansible project must be a local folder.', 'Download it, and import the copy.');
  const shownAs = reader.root.name(path);
  const origin = reader.originOf(path);
  reader.refuseOutside(path);
  const config = await reader.readIfPresent(posix.join(path, 'ansible.cfg'));
  const settings = settingsOf(parseAnsibleConfig(config ?? Buffer.of()));
  const ignoreFiles = [];
  for (const folder of new Set(path.startsWith('..') ? [path] : ['.', path])) {
    const text = new TextDecoder().decode(await reader.readIfPresent(posix.join(folder, IGNORE_FILE)));
    ignoreFiles.push({ text, toProject: folder === path ? '.' : path });
  }
  const isLeftOut = pathFilter(ignoreFiles, namedFiles(settings, origin, surroundings));
  const inProject = (fromRoot: string): string => (path === '.' ? fromRoot : fromRoot.slice(path.length + 1));
  const found = reader.find(path, (fromRoot, isFolder) => isLeftOut(inProject(fromRoot), isFolder));
  if (found[0]?.path === path)
    throw refusal('bad-metadata', `${shownAs} is a file, but opera.ansible_project names a folder.`);

  const contents = new Map<string, Uint8Array>();
  for (const file of found) reader.weigh(file);
  for (const file of found) contents.set(inProject(file.path), await file.read(LIMITS.artifactBytes));
  for (const name of templateData(contents, surroundings.inputNames)) contents.delete(name);
  const kept = found.flatMap((file) => {
    const content = contents.get(inProject(file.path));
    return content ? [{ ...file, read: async () => content }] : [];
  });

  const files = new ProjectFiles(contents, settings);
  for (const { setting, path: named } of settings.read) {
    // Settings often repeat Ansible's own search path, most of which does not exist.
    const matters = isAbsolute(named)
      ? existsSync(named.replace(/^(~|\$HOME)/, () => surroundings.env.HOME ?? homedir()))
      : !isInside(named);
    if (matters && setting !== 'private_key_file')
      report(outsideWarning(`${setting} in ${posix.join(shownAs, 'ansible.cfg')}`, named));
  }
  missingRequirements(files, shownAs, origin ?? '.', surroundings.env).forEach(report);
  return new LoadedProject(await reader.readRef(path, kept), files);
}

/** The password files, inputs files, log and cache that this run is told of, by their paths from the project. */
function namedFiles(settings: ProjectSettings, origin: string | undefined, surroundings: Surroundings): string[] {
  const { env, inputs, privateFiles = [] } = surroundings;
  const passwords = [
    ...['VAULT', 'BECOME', 'CONNECTION'].flatMap((kind) => listed(env[`ANSIBLE_${kind}_PASSWORD_FILE`], ',')),
    ...listed(env.ANSIBLE_VAULT_IDENTITY_LIST, ',').map((id) => id.replace(/^[^@]*@/, '')),
  ];
  const fromProject = [...settings.passwordFiles, ...settings.written, ...passwords];
  const fromHere = [
    ...passwords,
    ...privateFiles,
    ...namedByOwnConfig(env.ANSIBLE_CONFIG),
    ...inputs.flatMap((layer) => (layer.kind === 'file' ? [layer.name] : [])),
    ...fromProject.filter(isAbsolute),
  ];
  const home = env.HOME ?? homedir();
  const related =
    origin === undefined
      ? []
      : fromHere.map((path) =>
          relative(
            origin,
            path.replace(/^(~|\$HOME)/, () => home),
          ),
        );
  return [...fromProject, ...related]
    .filter((path) => path !== '' && isInside(path))
    .map((path) => posix.normalize(path));
}

/** The password files, log and cache of the settings that `ANSIBLE_CONFIG` names, which may be their file or its folder. */
function namedByOwnConfig(named: string | undefined): string[] {
  const file = named && [join(named, 'ansible.cfg'), named].find((path) => existsSync(path) && statSync(path).isFile());
  if (!file) return [];
  const { passwordFiles, written } = settingsOf(parseAnsibleConfig(onDisk('read', file, () => readFileSync(file))));
  return [...passwordFiles, ...written].map((path) => (isAbsolute(path) ? path : join(dirname(file), path)));
}

/** Saved plans, and the inputs files that no Ansible file names. */
function templateData(contents: ReadonlyMap<string, Uint8Array>, inputNames: ReadonlySet<string>): string[] {
  const all = [...contents];
  const inputs = all.filter(([path, content]) => looksLikeInputs(path, content, inputNames)).map(([path]) => path);
  const including =
    inputs.length === 0
      ? []
      : all
          .filter(([path]) => /\.(ya?ml|j2)$/.test(path))
          .map(([, content]) => new TextDecoder().decode(content))
          .filter((text) => /vars_files|include_vars|\b(lookup|query|q)\(|\bsrc\s*[:=]/.test(text));
  return [
    ...all.filter(([, content]) => isSavedPlan(content)).map(([path]) => path),
    ...inputs.filter(
      (path) =>
        !including.some((text) => text.includes(posix.basename(path)) || text.includes(`${posix.dirname(path)}/{{`)),
    ),
  ];
}
