import { posix } from 'node:path';
import ignore from 'ignore';
import { attempt } from '../../diagnostics/attempt.js';
import { isLitter } from '../../model/litter.js';
import { decodeText } from '../../source/text.js';
import { parseYaml } from '../../source/yaml.js';

export const IGNORE_FILE = '.operaignore';

const OURS = /(^|\/)(\.opera(-[^/]+)?(\/|$)|opera\.config\.yaml$)/;
/** Left out even in a run whose settings do not name it, or that run would store it. */
const USUAL_PASSWORD_FILE = /(^|\/)\.?vault[-_.]?pass(word)?(\.txt)?$/;
const ANSIBLE_FOLDERS = /(^|\/)(roles|collections|(group_|host_)?vars|defaults|tasks|files|templates)\//;

/** The text of an ignore file, and the path from its folder to the project. */
export interface IgnoreFile {
  readonly text: string;
  readonly toProject: string;
}

/** Tells, by its path from the project alone, whether a file or folder is no part of it. */
export function pathFilter(
  ignoreFiles: readonly IgnoreFile[],
  named: readonly string[],
): (path: string, isFolder: boolean) => boolean {
  const rules = ignoreFiles.map(({ text, toProject }) => ({
    toProject,
    matcher: ignore({ ignoreCase: false, allowRelativePaths: true }).add(text),
  }));
  return (path, isFolder) =>
    isLitter(path) ||
    OURS.test(path) ||
    USUAL_PASSWORD_FILE.test(path) ||
    named.some((other) => `${path}/`.startsWith(posix.join(other, '/'))) ||
    rules.some(({ matcher, toProject }) => matcher.ignores(posix.join(toProject, path, isFolder ? '/' : '')));
}

export function isSavedPlan(content: Uint8Array): boolean {
  return /^\{"opera_plan":/.test(new TextDecoder().decode(content.subarray(0, 16)));
}

/**
 * Whether most of a file's keys are inputs of the template. An inputs file holds secrets also when this run was not
 * given it: it may be another environment's, or the stored inputs may stand in for it.
 */
export function looksLikeInputs(path: string, content: Uint8Array, inputNames: ReadonlySet<string>): boolean {
  if (inputNames.size === 0 || !/\.(ya?ml|json)$/.test(path) || ANSIBLE_FOLDERS.test(path)) return false;
  const parsed = attempt(() => parseYaml(decodeText(path, content, 'inputs')).tree);
  const entries = parsed.ok && parsed.value.kind === 'map' ? parsed.value.entries : [];
  return entries.filter(({ key }) => inputNames.has(key.text)).length * 2 > entries.length;
}
