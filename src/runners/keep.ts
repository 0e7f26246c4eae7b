import { cpSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { KeptFolder, Work } from '../executor/runner.js';
import { playbookByHand } from './ansible/playbook.js';
import type { Operation } from './operation.js';
import { ProcessFolder, makeKeptFolder } from './process/workspace.js';
import { scriptByHand } from './scripts/script.js';
import { standaloneConnection } from './ssh/connections.js';

/** Copies a failed operation's working folder to one that outlives the run, and prepares that to run by hand. */
export function keepFolder(failed: Operation, { language, primary }: Extract<Work, { kind: 'run' }>): KeptFolder {
  const folder = new ProcessFolder(makeKeptFolder(failed.env), failed.env);
  cpSync(failed.folder.work, folder.work, { recursive: true, verbatimSymlinks: true, filter: isCopyable });
  const operation = { ...failed, folder, connection: standaloneConnection(failed.connection, folder.root) };
  return {
    path: folder.root,
    command: language === 'ansible' ? playbookByHand(operation, primary) : scriptByHand(operation, language, primary),
    holds: (test) => filesIn(folder.root).some((path) => test(readFileSync(path, 'utf8'))),
  };
}

/** An operation may leave a socket or a pipe behind. */
function isCopyable(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
}

/** Links are not followed, as what they lead to is not kept. */
function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesIn(path) : entry.isFile() ? [path] : [];
  });
}
