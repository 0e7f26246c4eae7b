import { posix } from 'node:path';
import { attempt } from '../diagnostics/attempt.js';
import { Budget } from '../diagnostics/budget.js';
import { refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { suggest } from '../diagnostics/suggest.js';
import { nameAt } from '../parser/nodes.js';
import type { Root } from '../source/root.js';
import { decodeText } from '../source/text.js';
import { parseYamlWithAnyKeys } from '../source/yaml.js';
import { cached } from '../support/cached.js';
import { SIMPLE_PROFILE } from '../syntax/namespaces.js';
import type { RootReader } from './root-reader.js';

const PROFILE_FILE = 'profile.yaml';
const TOP_LEVEL_NAME = /^profile[ \t]*:[ \t]*["']?([^\s"']+)/m;

/** A folder in which profiles are sought. */
export interface Shelf {
  readonly reader: RootReader;
  /** From the reader's root. */
  readonly folder: string;
}

/** Finds profiles by name. What it reads while it searches is not stored with the template. */
export class ProfileFinder {
  private readonly catalogues = new Map<Shelf, Promise<Map<string | undefined, string[]>>>();

  /** The first shelf that has the profile, and its path there. Throws an `OperaError` if there is none, or a tie. */
  async find(name: string, shelves: readonly Shelf[]): Promise<{ shelf: Shelf; path: string }> {
    const known: string[] = [];
    for (const shelf of shelves) {
      const catalogue = await cached(this.catalogues, shelf, () => catalogueOf(shelf));
      const all = catalogue.get(name) ?? [];
      const preferred = all.filter((path) => posix.basename(path) === PROFILE_FILE);
      const [path, rival] = preferred.length > 0 ? preferred : all;
      if (rival !== undefined) {
        const [a, b] = [path!, rival].map((each) => shelf.reader.root.name(each));
        throw refusal(
          'duplicate-name',
          `Both ${a} and ${b} are the profile '${name}'.`,
          'Remove or rename one of them.',
        );
      }
      if (path !== undefined) return { shelf, path };
      known.push(...[...catalogue.keys()].filter((each) => each !== undefined));
    }
    const places = shelves.map(({ reader, folder }) => reader.root.name(folder)).join(', ');
    const hint =
      suggest(name, [...known, SIMPLE_PROFILE.profile!]) ?? 'Name the folder that holds it with --profile-path.';
    throw refusal('unknown-profile', `The profile '${name}' is not in ${places}.`, hint);
  }
}

/** Public collections hold thousands of files, so only those at the top and those named `profile.yaml` are opened. */
async function catalogueOf({ reader: { root }, folder }: Shelf): Promise<Map<string | undefined, string[]>> {
  const atTop = root
    .namesIn(folder)
    .filter((name) => /\.ya?ml$/.test(name))
    .map((name) => posix.join(folder, name));
  const catalogue = new Map<string | undefined, string[]>();
  for (const path of new Set([...atTop, ...root.search(folder, PROFILE_FILE)].sort())) {
    // A file that cannot be read is some other tool's, and must not stand in the way of the others.
    const name = await attempt(() => profileNameOf(root, path));
    if (name.ok) cached(catalogue, name.value, () => []).push(path);
  }
  return catalogue;
}

async function profileNameOf(root: Root, path: string): Promise<string | undefined> {
  const file = root.find(path).find((each) => each.path === path);
  const source = file && decodeText(root.name(path), await file.read(LIMITS.yamlFileBytes), 'template');
  if (!source?.text.includes('profile')) return undefined;
  // Parsing every profile of a collection would take seconds.
  return (
    TOP_LEVEL_NAME.exec(source.text)?.[1] ?? nameAt(parseYamlWithAnyKeys(source, new Budget()).tree, 'profile')?.text
  );
}
