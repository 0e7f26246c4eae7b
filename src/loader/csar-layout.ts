import { Budget } from '../diagnostics/budget.js';
import { OperaError, error, refusal } from '../diagnostics/diagnostic.js';
import { nameAt } from '../parser/nodes.js';
import { leavesRoot, resolveAddress } from '../source/address.js';
import { META_PATH, parseCsarMeta, type CsarMeta } from '../source/csar-meta.js';
import type { Root } from '../source/root.js';
import { parseYamlWithAnyKeys } from '../source/yaml.js';
import { CONFIG_FILE } from '../support/file-names.js';
import type { SourceText } from '../syntax/source-text.js';
import { at, child, type TreeNode } from '../syntax/tree.js';

/** A root, with a way to read its texts. */
export interface Csar {
  readonly root: Root;
  readText(path: string): Promise<SourceText>;
}

export interface Layout {
  readonly entry: string;
  /** `Other-Definitions`: templates that may substitute for the entry's nodes. */
  readonly others: readonly string[];
  readonly meta?: CsarMeta;
}

/** Finds a root's entry template. Throws an `OperaError` for a CSAR that is not valid. */
export async function readLayout(csar: Csar): Promise<Layout> {
  const { root } = csar;
  if (root.kind === 'file' && root.entry !== undefined) return { entry: root.entry, others: [] };
  const meta = await readMeta(csar);
  if (meta) {
    const others = meta.get('Other-Definitions')?.text.match(/"[^"]+"|\S+/g) ?? [];
    return {
      entry: entryOf(root, meta),
      others: others.map((path) => resolveAddress('.', path.replaceAll('"', ''))),
      meta,
    };
  }
  const entry = onlyRootYaml(root, `Name the template itself, or give it as Entry-Definitions in ${META_PATH}.`);
  const { tree } = parseYamlWithAnyKeys(await csar.readText(entry), new Budget());
  const isFinal2 = nameAt(tree, 'tosca_definitions_version')?.text === 'tosca_2_0' && !child(tree, 'topology_template');
  if (!isFinal2 && !templateMetadata(tree)) {
    const message = `Without ${META_PATH}, a CSAR's template needs 'template_name' and 'template_version' in its metadata.`;
    const problem = error('bad-csar', message, `Add them, or name the template itself: ${root.name(entry)}.`);
    throw new OperaError([{ ...problem, location: { file: root.name(entry), line: 1, column: 1 } }]);
  }
  return { entry, others: [] };
}

export async function readMeta(csar: Csar): Promise<CsarMeta | undefined> {
  const path = [META_PATH, 'TOSCA.meta'].find((each) => csar.root.find(each).length > 0);
  return path === undefined ? undefined : parseCsarMeta(await csar.readText(path));
}

/** A template's metadata, if it is enough to describe a CSAR. */
export function templateMetadata(template: TreeNode): TreeNode | undefined {
  const metadata = child(template, 'metadata');
  return child(metadata, 'template_name') && child(metadata, 'template_version') && metadata;
}

export function holdsFile(root: Root, path: string): boolean {
  return !leavesRoot(path) && root.find(path)[0]?.path === path;
}

export function entryOf(root: Root, meta: CsarMeta): string {
  const named = meta.get('Entry-Definitions');
  const entry = named ? resolveAddress('.', named.text) : rootYamlFiles(root)[0];
  if (entry !== undefined && holdsFile(root, entry)) return entry;
  if (!named)
    throw refusal('bad-csar', `${root.name(META_PATH)} has no Entry-Definitions, and the root has no YAML file.`);
  throw new OperaError([at(named, error('bad-csar', `The entry template '${named.text}' is not in the CSAR.`))]);
}

export function onlyRootYaml(root: Root, hint: string): string {
  const [only, ...others] = rootYamlFiles(root);
  if (only !== undefined && others.length === 0) return only;
  const found = only === undefined ? 'none' : [only, ...others].join(', ');
  const message = `${root.name('.')} has no ${META_PATH}, so it must have one YAML file in its root, but has ${found}.`;
  throw refusal('bad-csar', message, hint);
}

function rootYamlFiles(root: Root): string[] {
  return root
    .namesIn('.')
    .filter((name) => /\.ya?ml$/.test(name) && name !== CONFIG_FILE)
    .sort();
}
