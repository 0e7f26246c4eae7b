import type { FileRef } from '../model/sources.js';
import { cached } from '../support/cached.js';
import type { FileReference } from '../syntax/definitions.js';
import type { Context } from './context.js';

/** The file behind a reference. If it is `needed` and still remote, it is put on the list to download. */
export function fileOf(reference: FileReference, needed: boolean, context: Context): FileRef | undefined {
  const lookup = context.definitions.files.lookup(reference);
  if (lookup.kind === 'unusable') {
    context.report.add(reference.name, lookup.problem);
    return undefined;
  }
  if (lookup.kind === 'remote' && needed && context.options.purpose === 'deploy')
    context.bindingCache.neededUrls.add(lookup.url);
  const { path, origin, digest } = lookup.file;
  return cached(context.shared.files, `${path}\0${origin}\0${digest}`, () => lookup.file);
}
