import { isUtf8 } from 'node:buffer';
import { attempt } from '../diagnostics/attempt.js';
import type { ContentReader } from '../model/sources.js';
import type { FileVersion } from '../planner/change.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import type { FileDiff, Findings } from './plan-report.js';

const LARGEST_FILE = 2 ** 20;

/** The two texts of each edited file, once however many instances use it. `secrets` are redacted. */
export async function readDiffs(
  { changes, recorded = [] }: Findings,
  readContent: ContentReader,
  secrets: KnownSecrets | undefined,
): Promise<FileDiff[]> {
  const diffs: FileDiff[] = [];
  const read = (version: FileVersion | undefined): Promise<Uint8Array> =>
    version ? readContent(version.digest) : Promise.resolve(new Uint8Array());
  const show = (content: Uint8Array): string => {
    const text = new TextDecoder().decode(content);
    return secrets?.redact(text) ?? text;
  };
  const edits = [...changes, ...recorded].flatMap(({ fields }) => fields.flatMap(({ file }) => file ?? []));
  const distinct = new Map(edits.map((edit) => [JSON.stringify(edit), edit]));
  for (const { before, after } of distinct.values()) {
    const { path } = (after ?? before)!;
    const found = await attempt(async () => [await read(before), await read(after)] as const);
    if (!found.ok) diffs.push({ path, kind: 'unavailable' });
    else if (found.value.some((content) => !isUtf8(content) || content.includes(0)))
      diffs.push({ path, kind: 'binary' });
    else if (found.value.some(({ length }) => length > LARGEST_FILE)) diffs.push({ path, kind: 'large' });
    else diffs.push({ path, kind: 'text', before: show(found.value[0]), after: show(found.value[1]) });
  }
  return diffs;
}
