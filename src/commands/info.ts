import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { refusal } from '../diagnostics/diagnostic.js';
import { CSAR_FOLDER } from '../engine/load.js';
import { withState, type OpenState } from '../engine/open-state.js';
import type { StateOptions } from '../engine/options.js';
import { deployedRevision } from '../engine/require-state.js';
import { inspectCsar } from '../loader/csar.js';
import { statusOf } from '../records/status.js';
import { mask } from '../secrets/known-secrets.js';
import { KEYS } from '../storage/documents.js';
import { NULL, boolean, map, string, type Entries, type Value } from '../values/value.js';

export interface InfoOptions extends StateOptions {
  /** A zip or folder to inspect. What the state knows overrides it. Default: the working folder. */
  readonly csar?: string;
}

/** xOpera's summary of a project, key for key. */
export function info(options: InfoOptions = {}): Promise<Value> {
  const { csar = '.' } = options;
  return withState(options, async (state) => {
    if (!existsSync(csar)) throw refusal('unreadable-file', `${csar} does not exist`);
    const revision = await deployedRevision(state);
    const { reader, readContent } = state;
    const unpacked = reader.store.folder && join(reader.store.folder, CSAR_FOLDER);
    const template = revision?.recipe.sources.template;
    const deployedZip = template && (template.kind === 'zip' || template.origin === unpacked) ? template : undefined;
    const found = await inspectCsar(deployedZip ? { stored: deployedZip, read: readContent } : csar);
    const deployedRoot = deployedZip && (unpacked && existsSync(unpacked) ? unpacked : deployedZip.origin);

    const text = (value: string | undefined): Value => (value === undefined ? NULL : string(value));
    const section = (entries: Entries | undefined): Value => (entries ? mask(map(entries)) : NULL);
    return map([
      ['service_template', text(revision?.recipe.rootFile ?? found.entry)],
      ['content_root', text(deployedRoot ?? (found.valid ? csar : undefined))],
      ['inputs', section(revision?.recipe.inputs)],
      ['status', text(await statusFor(state))],
      ['csar_metadata', section(found.csarMetadata)],
      ['service_template_metadata', section(found.templateMetadata)],
      ['csar_valid', boolean(found.valid)],
    ]);
  });
}

async function statusFor({ revision, takenOver, reader, records, last }: OpenState): Promise<string | undefined> {
  if (!revision) return undefined;
  if (takenOver && reader.namesUnder(KEYS.instance).length === 0) return 'initialized';
  if (last?.finished !== false) return statusOf(records, last, false);
  if (await reader.store.holder()) return statusOf(records, last, true);
  // The writer may have finished between the two looks.
  const header = (await reader.store.read()).documents.get(KEYS.header);
  const moved = header !== undefined && header !== reader.documents.get(KEYS.header);
  return statusOf(records, last, moved);
}
