import { checked, type Format } from './format.js';
import type { HeaderV2, LogV2, MarkedV2, PlanBodyV2, RevisionV2, RunV2 } from './v2-documents.js';
import type { RecordV2 } from './v2-record.js';

export const FORMAT_2: Format = {
  header: (json) => checked(json, isHeader),
  record: (json) => checked(dataOf(json), isRecord),
  revision: (json) => checked(dataOf(json), isRevision),
  recipe: (json) => checked(dataOf(json), isRevision).recipe,
  run: (json) => checked(dataOf(json), isRun),
  log: (json) => dataOf(json) as LogV2,
  planBody: (json) => json as PlanBodyV2,
};

const dataOf = (json: object): unknown => (json as MarkedV2<unknown>).data;

const isHeader = ({ lineage, trail }: HeaderV2): boolean => typeof lineage === 'string' && Array.isArray(trail);
const isRevision = ({ order, recipe }: RevisionV2): boolean => Array.isArray(order) && Boolean(recipe.sources);
const isRun = ({ changes }: RunV2): boolean => Array.isArray(changes);

function isRecord({ spec, stage, reported, reads, epoch }: RecordV2): boolean {
  const lists = [
    reported,
    reads,
    spec.properties,
    spec.attributes,
    spec.operations,
    ...(spec.kind === 'node' ? [spec.after, spec.artifacts, spec.metadata] : []),
  ];
  return typeof stage === 'string' && typeof epoch === 'number' && lists.every(Array.isArray);
}
