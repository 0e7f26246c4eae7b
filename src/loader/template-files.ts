import { posix } from 'node:path';
import type { Budget } from '../diagnostics/budget.js';
import type { TemplateFiles } from '../parser/imports.js';
import { isUrl } from '../source/address.js';
import type { Name } from '../syntax/definitions.js';
import type { ReferencedFiles } from './file-table.js';
import type { ProfileFinder, Shelf } from './profiles.js';
import type { RootReader } from './root-reader.js';

/** What the parser's views of all roots have in common. */
export interface SharedFiles {
  readonly table: ReferencedFiles;
  readonly profiles: ProfileFinder;
  /** Numbers every root that is read. */
  readonly readers: RootReader[];
  /** The profile path. */
  readonly shelves: readonly Shelf[];
  readonly budget: Budget;
  readonly onReference: (address: string) => void;
}

/** A folder that `opera.ansible_project` names. */
export interface NamedProject {
  readonly reader: RootReader;
  readonly path: string;
  readonly namedAt: Name;
}

/** The parser's view of one template's root. A profile that it imports gets a view whose root is its own folder. */
export function templateFilesOf(
  template: RootReader,
  shared: SharedFiles,
  onProject: (project: NamedProject) => void,
): TemplateFiles {
  const shelves = [...shared.shelves, { reader: template, folder: 'profiles' }];
  const viewOf = (reader: RootReader, folder: string): TemplateFiles => {
    const rootNumber = shared.readers.includes(reader)
      ? shared.readers.indexOf(reader)
      : shared.readers.push(reader) - 1;
    const inRoot = (address: string): string => (isUrl(address) ? address : posix.join(folder, address));
    return {
      budget: shared.budget,
      canonical: (address) => (folder === '.' ? reader.canonical(address) : address),
      identify: (address) => (isUrl(address) ? address : `${rootNumber}:${inRoot(address)}`),
      readText: (address) => reader.readText(inRoot(address)),
      refer(address, checksummed) {
        shared.onReference(address);
        return shared.table.add(reader, rootNumber, inRoot(address), checksummed);
      },
      referToProject: (address, namedAt) => onProject({ reader, path: inRoot(address), namedAt }),
      async findProfile(name) {
        const { shelf, path } = await shared.profiles.find(name, shelves);
        return { files: viewOf(shelf.reader, posix.dirname(path)), address: posix.basename(path) };
      },
    };
  };
  return viewOf(template, '.');
}
