import { join, resolve, sep } from 'node:path';
import { sha256 } from '../../support/sha256.js';
import { keyBytes } from '../text.js';

/** The names in a state folder, besides xOpera's. The prefix keeps them apart from a user's own files. */
export const JOURNAL = 'opera.journal';
export const BLOBS = 'opera.blobs';
export const BACKUPS = 'opera.backups';
export const STAGING = 'opera.tmp';
export const LOCK_PREFIX = 'opera.lock-';

/** Keeps git from converting line ends, which the journal's offsets and checksums would not survive. */
export const GIT_ATTRIBUTES = { name: '.gitattributes', text: '* -text\n' };

export const INSTANCES = 'instances';
export const CSARS = 'csars';
export const TOP_FILES: readonly string[] = ['root_file', 'inputs'];

const INSTANCE_PREFIX = `${INSTANCES}/`;
const NAME_BYTES = 255;
const ESCAPED_NAME = /%[0-9a-f]{32}$/;

export class Folder {
  readonly root: string;

  /** `location` is the folder as the user typed it. */
  constructor(readonly location: string) {
    this.root = resolve(location);
  }

  path(name: string): string {
    return this.root + sep + name;
  }

  /** A file as the user would name it. */
  display(name: string): string {
    return join(this.location, name);
  }
}

/** The name of the plain file that shows a document, if it has one. */
export function plainFileOf(key: string): string | undefined {
  if (!key.startsWith(INSTANCE_PREFIX)) return TOP_FILES.includes(key) ? key : undefined;
  const id = key.slice(INSTANCE_PREFIX.length);
  if (isOrdinary(id)) return key;
  const hash = sha256(keyBytes(id)).slice(0, 32);
  return `${INSTANCE_PREFIX}${id.slice(0, 64).replace(/[^\w-]/g, '_')}%${hash}`;
}

function isOrdinary(id: string): boolean {
  return (
    !/^\.{0,2}$|[/\0]/.test(id) && id.isWellFormed() && Buffer.byteLength(id) <= NAME_BYTES && !ESCAPED_NAME.test(id)
  );
}
