/** One file's content, named by its SHA-256 in hex. */
export interface FileEntry {
  /** Relative, with forward slashes. */
  readonly path: string;
  readonly digest: string;
  readonly executable?: true;
  /** Only its owner may read it, as ssh demands of a key. */
  readonly private?: true;
}

/** A template with every local file that it names: enough to load it again without the original. */
export interface SourceSet {
  readonly kind: 'file' | 'folder' | 'zip';
  /** The absolute path it was read from. */
  readonly origin: string;
  /** The entry template's path among `files`. */
  readonly entry: string;
  readonly files: readonly FileEntry[];
}

/** Every file behind a topology. */
export interface Sources {
  readonly template: SourceSet;
  readonly substitutes: readonly SourceSet[];
  readonly inventory?: SourceSet;
  /** One for each folder of the profile path that held a profile. These have no entry. */
  readonly profiles: readonly SourceSet[];
  readonly downloads: readonly { readonly url: string; readonly digest: string }[];
}

export type ContentReader = (digest: string) => Promise<Uint8Array>;

/** A file or folder that is put in an operation's working folder. */
export interface FileRef {
  /** Its base name there. */
  readonly name: string;
  /** For messages: its path from the template's root, or its URL. */
  readonly path: string;
  /** Its absolute path on disk when it was read, unless it came from a zip or a URL. */
  readonly origin?: string;
  /** Covers all of its content. A remote file that was not needed has the digest of its URL. */
  readonly digest: string;
  /** Paths are below `name`; a plain file has one entry, with the path ''. Empty if it was not fetched. */
  readonly tree: readonly FileEntry[];
}

export function digestsOf(sources: Sources): string[] {
  const sets = [
    sources.template,
    ...sources.substitutes,
    ...sources.profiles,
    ...(sources.inventory ? [sources.inventory] : []),
  ];
  return [...sets.flatMap((set) => set.files), ...sources.downloads].map((file) => file.digest);
}
