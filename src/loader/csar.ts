import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { attempt } from '../diagnostics/attempt.js';
import { Budget } from '../diagnostics/budget.js';
import { refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import type { ContentReader, SourceSet } from '../model/sources.js';
import { resolveAddress } from '../source/address.js';
import { parseAnsibleConfig } from '../source/ansible-config.js';
import { META_PATH, formatCsarMeta } from '../source/csar-meta.js';
import { onDisk, openRoot } from '../source/disk.js';
import { linkRefusal, storedRoot, type Root, type RootFile } from '../source/root.js';
import { decodeText, tooLarge } from '../source/text.js';
import { parseYamlWithAnyKeys } from '../source/yaml.js';
import { child, valueOf } from '../syntax/tree.js';
import { NULL, string, type Entries } from '../values/value.js';
import { entryOf, holdsFile, onlyRootYaml, readLayout, readMeta, templateMetadata, type Csar } from './csar-layout.js';
import { settingsOf } from './project/settings.js';

const META_KEYS = [
  'Name',
  'Content-Type',
  'TOSCA-Meta-File-Version',
  'CSAR-Version',
  'Created-By',
  'Entry-Definitions',
];
const TEMPLATE_KEYS = ['template_name', 'template_author', 'template_version'];
const MADE_ON_UNIX = 3;
const REGULAR_FILE = 0o100000;

export interface CsarInfo {
  readonly valid: boolean;
  /** From the CSAR's root. */
  readonly entry?: string;
  readonly csarMetadata?: Entries;
  readonly templateMetadata?: Entries;
}

/** Zips a folder, less any state in it, and gives the zip's absolute path. The template is not parsed. */
export async function packageCsar(options: { folder: string; entry?: string; output?: string }): Promise<string> {
  const root = await openRoot(options.folder);
  if (root.kind !== 'folder') throw refusal('bad-csar', `${options.folder} is not a folder.`);
  const output = resolve(`${(options.output ?? randomName('opera-package')).replace(/\.zip$/, '')}.zip`);
  const addedMeta = await metaToAdd(root, options.entry);

  // Without a prototype, so that any file name is a plain key.
  const files = Object.create(null) as Record<string, [Uint8Array, { os: number; attrs: number }]>;
  let size = 0;
  const add = (path: string, content: Uint8Array, executable: boolean): void => {
    if ((size += content.length) > LIMITS.csarUnpackedBytes) throw tooLarge(options.folder, LIMITS.csarUnpackedBytes);
    files[path] = [content, { os: MADE_ON_UNIX, attrs: (REGULAR_FILE | modeOf(executable)) * 2 ** 16 }];
  };
  if (addedMeta !== undefined) add(META_PATH, Buffer.from(addedMeta), false);
  const found = root.find('.');
  const passwords = await passwordFilesAmong(found);
  for (const file of found) {
    if (join(root.origin, file.path) !== output && (file.executable || !passwords.has(file.path)))
      add(file.path, await file.read(LIMITS.artifactBytes), file.executable);
  }
  const { zipSync } = await import('fflate');
  const zip = zipSync(files);
  onDisk('write', output, () => {
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, zip);
  });
  return output;
}

/** Those that an `ansible.cfg` names. A zip that held them would open its own vaults. */
async function passwordFilesAmong(files: readonly RootFile[]): Promise<Set<string>> {
  const paths = new Set<string>();
  for (const config of files.filter(({ path }) => posix.basename(path) === 'ansible.cfg')) {
    const { passwordFiles } = settingsOf(parseAnsibleConfig(await config.read(LIMITS.yamlFileBytes)));
    for (const path of passwordFiles) paths.add(posix.join(posix.dirname(config.path), path));
  }
  return paths;
}

async function metaToAdd(root: Root, given: string | undefined): Promise<string | undefined> {
  const wanted = given === undefined ? undefined : resolveAddress('.', given);
  if (wanted !== undefined && !holdsFile(root, wanted)) {
    throw refusal(
      'bad-csar',
      `The template '${given}' does not exist in ${root.name('.')}.`,
      'Give its path from that folder.',
    );
  }
  const meta = await readMeta(csarAt(root));
  if (!meta) return formatCsarMeta(wanted ?? onlyRootYaml(root, 'Name the entry template with --service-template.'));
  const entry = entryOf(root, meta);
  if (wanted === undefined || wanted === entry) return undefined;
  const hint = 'Change Entry-Definitions, or leave out --service-template.';
  throw refusal('bad-csar', `${root.name(META_PATH)} makes '${entry}' the entry template, not '${given}'.`, hint);
}

/** Unpacks a valid CSAR, and gives the folder's absolute path. Nothing is written if the zip is damaged. */
export async function unpackageCsar(options: { zip: string; destination?: string }): Promise<string> {
  const root = await openRoot(options.zip);
  if (root.kind !== 'zip') throw refusal('bad-csar', `${options.zip} is not a zip or tar.`);
  await readLayout(csarAt(root));
  const destination = resolve(options.destination ?? randomName('opera-unpackage'));
  const files = root.find('.');
  for (const file of files) {
    await file.read(LIMITS.artifactBytes);
    onDisk('write', join(destination, file.path), () => refuseLinksAbove(destination, file.path));
  }
  for (const file of files) {
    const [target, content] = [join(destination, file.path), await file.read(LIMITS.artifactBytes)];
    onDisk('write', target, () => {
      mkdirSync(dirname(target), { recursive: true });
      rmSync(target, { force: true });
      writeFileSync(target, content, { mode: modeOf(file.executable) });
    });
  }
  return destination;
}

/** A link that is already in the destination could lead a write out of it. */
function refuseLinksAbove(destination: string, path: string): void {
  for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) {
    const name = join(destination, folder);
    if (lstatSync(name, { throwIfNoEntry: false })?.isSymbolicLink()) throw linkRefusal(name);
  }
}

/** What `opera info` says of a zip or folder. Anything that is not a sound CSAR is invalid, which is no error. */
export async function inspectCsar(csar: string | { stored: SourceSet; read: ContentReader }): Promise<CsarInfo> {
  const layout = await attempt(async () => {
    const root = typeof csar === 'string' ? await openRoot(csar) : storedRoot(csar.stored, csar.read);
    return root.kind === 'file' ? undefined : { root, ...(await readLayout(csarAt(root))) };
  });
  if (!layout.ok || !layout.value || layout.value.meta?.faults.length) return { valid: false };
  const { root, entry, meta } = layout.value;
  const csarMetadata: Entries | undefined =
    meta && META_KEYS.map((key) => [key, meta.get(key) ? string(meta.get(key)!.text) : NULL]);
  const template = await attempt(async (): Promise<Entries | undefined> => {
    const metadata = templateMetadata(parseYamlWithAnyKeys(await csarAt(root).readText(entry), new Budget()).tree);
    const values = TEMPLATE_KEYS.map((key) => child(metadata, key)).map((node) => (node ? valueOf(node) : NULL));
    return metadata && TEMPLATE_KEYS.map((key, index) => [key, values[index]!]);
  });
  return { valid: true, entry, csarMetadata, templateMetadata: template.ok ? template.value : undefined };
}

function csarAt(root: Root): Csar {
  return {
    root,
    async readText(path) {
      if (!holdsFile(root, path)) throw refusal('cannot-read', `${root.name(path)} is a folder, not a file.`);
      return decodeText(root.name(path), await root.find(path)[0]!.read(LIMITS.yamlFileBytes), 'template');
    },
  };
}

function randomName(prefix: string): string {
  return `${prefix}-${randomBytes(3).toString('hex')}`;
}

function modeOf(executable: boolean): number {
  return executable ? 0o755 : 0o644;
}
