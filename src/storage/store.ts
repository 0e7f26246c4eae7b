/**
 * Documents are text under a key. Three kinds of key are xOpera's, and a local store also shows
 * each as a plain file: `root_file`, `inputs` and `instances/<id>`, where an id may be any text.
 */
export type Documents = ReadonlyMap<string, string>;

/** `null` deletes a document. */
export type Changes = ReadonlyMap<string, string | null>;

export function withChanges(documents: Documents, changes: Changes): Map<string, string> {
  const changed = new Map(documents);
  for (const [key, text] of changes) {
    if (text === null) changed.delete(key);
    else changed.set(key, text);
  }
  return changed;
}

export function changesBetween(before: Documents, after: Documents): Changes {
  const changes = new Map<string, string | null>([...after].filter(([key, text]) => before.get(key) !== text));
  for (const key of before.keys()) if (!after.has(key)) changes.set(key, null);
  return changes;
}

export interface Damage {
  /** The file as a user would name it. */
  readonly file: string;
  readonly problem: string;
  /** Set when it is one of xOpera's files: its key, and what it holds now, if it exists. */
  readonly key?: string;
  readonly found?: string;
}

export interface Snapshot {
  /** The last commit. For a folder that only xOpera has written, its files. Empty if there is no state. */
  readonly documents: Documents;
  readonly damage: readonly Damage[];
  /** The keys that damage is known to have taken. It may have taken others without a trace. */
  readonly lost?: readonly string[];
}

/** How many backups a store keeps. */
export const BACKUPS_KEPT = 10;

export interface LockHolder {
  readonly command: string;
  readonly user: string;
  readonly machine: string;
  readonly pid: number;
  /** ISO 8601. */
  readonly since: string;
}

/** Keeps one deployment. It understands nothing that it holds. Failures are thrown as `OperaError`. */
export interface StateStore {
  /** Names the store in messages. It holds no password. */
  readonly location: string;
  /** The absolute path of a local store. */
  readonly folder?: string;
  /** The deployment's name in a shared store. */
  readonly name?: string;
  /** Never waits for a writer, never creates anything, and never sees half a commit. */
  read(): Promise<Snapshot>;
  readBlob(name: string): Promise<Uint8Array | undefined>;
  /** The live writer, if there is one. */
  holder(): Promise<LockHolder | undefined>;
  /** The deployments that a shared store holds, sorted. */
  deployments?(): Promise<string[]>;
  /** The other schemas of its database that hold a deployment of the same name. */
  namesakes?(): Promise<string[]>;
  /** Refuses, naming the holder, if the lock is not free within `waitSeconds`. */
  lock(holder: LockHolder, waitSeconds: number, signal?: AbortSignal): Promise<StoreWriter>;
  close(): Promise<void>;
}

/** The one writer. Calls that write are made one at a time. */
export interface StoreWriter {
  /** Aborts, with an `OperaError` as its reason, once this writer can no longer commit. */
  readonly lost: AbortSignal;
  /** All or nothing, and durable when it resolves. */
  commit(changes: Changes): Promise<void>;
  /** Names match `[a-z0-9-]+`. Each blob is written whole or not at all, and is durable before the next commit is. */
  writeBlob(name: string, content: Uint8Array): Promise<void>;
  listBlobs(): Promise<string[]>;
  deleteBlobs(names: readonly string[]): Promise<void>;
  /** Keeps a copy of the state as it is, damage included, and says where. */
  backup(): Promise<string>;
  /** Backups keep superseded texts, secrets in the clear among them. */
  deleteBackups(): Promise<void>;
  /** Mends all damage from the last commit that can be read, and commits `changes` in the same step. */
  repair(changes?: Changes): Promise<void>;
  /** Replaces `csars/csar`, where xOpera's users find a deployed zip; no files removes it. Only a local store has it. */
  showCsar?(files: ReadonlyMap<string, Uint8Array>): Promise<void>;
  /** Frees the lock. If nothing was written, nothing is left behind. */
  release(): Promise<void>;
}
