import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

export type Environment = Readonly<Record<string, string>>;

const PRIVATE_NAME = /^OPERA_((NEW_)?PASSPHRASE$|STATE_URL$|INPUT_)/;

/** Our environment, less the variables that hold the orchestrator's own secrets. */
export function inheritedEnvironment(env: NodeJS.ProcessEnv): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(
      (pair): pair is [string, string] => pair[1] !== undefined && !PRIVATE_NAME.test(pair[0]),
    ),
  );
}

/** The absolute path of a program, given as a path or as a name on PATH. */
export function findProgram(name: string, env: Environment): string | undefined {
  const folders = name.includes('/') ? ['.'] : (env.PATH ?? '/usr/bin:/bin').split(delimiter);
  return folders.map((folder) => resolve(folder, name)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
