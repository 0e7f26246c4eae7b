/**
 * A claim is a listening Unix socket with a name of its own, which the kernel silences when its process dies.
 * A process has the lock if, after it began to listen, it finds no other live claim. Of two that claim together
 * at least one sees the other, and steps back. The winner then describes itself in a note beside its socket.
 */
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import type { Server } from 'node:net';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LockHolder } from '../../storage/store.js';
import { codeOf } from '../error-code.js';
import { type LockAttempt } from '../locking.js';
import {
  closeToOthers,
  ifPresent,
  namesIn,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  remove,
  removeIfEmpty,
  writePrivate,
} from './files.js';
import { LOCK_PREFIX, type Folder } from './layout.js';
import { SocketFolder } from './sockets.js';

const NOTE = '.json';
const TIE_BREAKS = 40;

export interface FolderLock {
  /** False once the claim has been removed, alone or with its folder. */
  isHeld(): boolean;
  release(): void;
}

export async function findHolder(folder: Folder): Promise<LockHolder | undefined> {
  const sockets = ifPresent(() => new SocketFolder(folder.root));
  if (sockets === undefined) return undefined;
  try {
    return holderAmong(folder, (await surveyClaims(folder, sockets)).live);
  } finally {
    sockets.close();
  }
}

export async function tryLock(folder: Folder, holder: LockHolder): Promise<LockAttempt<FolderLock>> {
  for (let round = 1; round <= TIE_BREAKS; round++) {
    const outcome = await claim(folder, holder, round === TIE_BREAKS);
    if ('taken' in outcome || outcome.heldBy !== undefined) return outcome;
    await sleep(Math.random() * 3 * round);
  }
  return { heldBy: undefined };
}

async function claim(folder: Folder, holder: LockHolder, isLastTry: boolean): Promise<LockAttempt<FolderLock>> {
  const name = LOCK_PREFIX + randomBytes(8).toString('hex');
  const isHeld = (): boolean => fs.existsSync(folder.path(name));
  let firstMade: string | undefined;
  let sockets: SocketFolder | undefined;
  let server: Server | undefined;
  const release = (): void => {
    try {
      if (server !== undefined) remove(folder.path(name + NOTE));
    } finally {
      server?.close();
      sockets?.close();
    }
    if (firstMade === undefined) return;
    for (let path = folder.root; path.length >= firstMade.length; path = dirname(path)) removeIfEmpty(path);
  };

  let rivals: string[] = [];
  try {
    firstMade = fs.mkdirSync(folder.root, { recursive: true, mode: PRIVATE_FOLDER });
    sockets = new SocketFolder(folder.root);
    server = await sockets.listen(name);
    const { live, dead } = await surveyClaims(folder, sockets, name);
    rivals = live;
    // An earlier winner may have swept this claim away in the instant before it listened.
    if (rivals.length === 0 && isHeld()) {
      for (const leftover of dead) remove(folder.path(leftover));
      closeToOthers(folder.path(name), PRIVATE_FILE);
      writePrivate(folder.path(name + NOTE), JSON.stringify(holder));
      return { taken: { isHeld, release } };
    }
  } catch (thrown) {
    // A writer that wrote nothing takes its folder with it, perhaps from under this claim.
    const folderWent = sockets?.isRemoved() ?? codeOf(thrown) === 'ENOENT';
    if (!folderWent || isLastTry) {
      release();
      throw thrown;
    }
  }
  const heldBy = holderAmong(folder, rivals);
  release();
  return { heldBy };
}

/** The live claims, and the files of dead ones. */
async function surveyClaims(
  folder: Folder,
  sockets: SocketFolder,
  own?: string,
): Promise<{ live: string[]; dead: string[] }> {
  const names = namesIn(folder.root).filter((name) => name.startsWith(LOCK_PREFIX) && name !== own);
  const live: string[] = [];
  for (const name of names) if (!name.endsWith(NOTE) && (await sockets.isListening(name))) live.push(name);
  return { live, dead: names.filter((name) => !live.some((claim) => name.startsWith(claim))) };
}

function holderAmong(folder: Folder, claims: readonly string[]): LockHolder | undefined {
  for (const name of claims) {
    try {
      return JSON.parse(fs.readFileSync(folder.path(name + NOTE), 'utf8')) as LockHolder;
    } catch {
      // This claimant has not won, or has not finished its note.
    }
  }
  return undefined;
}
