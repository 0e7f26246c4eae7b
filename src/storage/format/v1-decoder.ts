import type { Format } from './decoder.js';
import type { HeaderV1, LogV1, PlanBodyV1, RecordV1, RevisionV1, RunV1 } from './v1.js';
import { recipeFromV1, recordFromV1, revisionFromV1 } from './v1-convert.js';
import { PartReader } from './v1-parts.js';

export const FORMAT_1: Format = {
  header: (data) => checked(data, isHeader),
  planBody: (text) => JSON.parse(text) as PlanBodyV1,
  decoder(readDocument) {
    const parts = new PartReader(readDocument);
    return {
      record: (text) => recordFromV1(checked(parts.parse(text), isRecord)),
      revision: (text) => revisionFromV1(checked(parts.parse(text), isRevision)),
      recipe: (text) => recipeFromV1(checked(JSON.parse(text), hasRecipe)),
      run: (text) => checked(JSON.parse(text), isRun),
      log: (text) => JSON.parse(text) as LogV1,
      checkPart: (text) => void JSON.parse(text),
    };
  },
};

/** Stores detect corruption themselves. These checks catch a document that was put there by something else. */
function checked<Stored>(data: unknown, isSound: (stored: Stored) => boolean): Stored {
  if (!isSound(data as Stored)) throw new TypeError('not a document of format 1');
  return data as Stored;
}

const isHeader = ({ lineage, trail }: HeaderV1): boolean => typeof lineage === 'string' && Array.isArray(trail);
const isRevision = ({ order }: RevisionV1): boolean => Array.isArray(order);
const hasRecipe = ({ sources }: RevisionV1): boolean => Boolean(sources);
const isRun = ({ changes }: RunV1): boolean => Array.isArray(changes);

function isRecord({ spec, stage, written, seen, changedAt }: RecordV1): boolean {
  const lists = [
    written,
    seen,
    spec.properties,
    spec.attributes,
    spec.operations,
    ...(spec.kind === 'node' ? [spec.after, spec.artifacts, spec.metadata] : []),
  ];
  return typeof stage === 'string' && typeof changedAt === 'number' && lists.every(Array.isArray);
}
