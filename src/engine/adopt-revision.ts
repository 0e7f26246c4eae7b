import { join, sep } from 'node:path';
import type { StateWriter } from '../storage/writer.js';
import { CSAR_FOLDER, type Desired } from './load.js';
import type { LockedState } from './open-state.js';

export async function adoptRevision(
  { revision, readContent }: Desired,
  stateWriter: StateWriter,
  { storeWriter, csarHome }: LockedState,
): Promise<void> {
  const { kind, files, origin } = revision.recipe.sources.template;
  const isNews = !stateWriter.isCurrent(revision);
  await stateWriter.setRevision(revision, readContent);
  // In state taken over from xOpera, the unpacked zip is the template itself.
  if (!isNews || csarHome === undefined || `${origin}${sep}`.startsWith(join(csarHome, CSAR_FOLDER, sep))) return;
  const shown = kind === 'zip' ? files : [];
  await storeWriter.showCsar?.(
    new Map(await Promise.all(shown.map(async ({ path, digest }) => [path, await readContent(digest)] as const))),
  );
}
