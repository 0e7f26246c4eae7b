import { checked, type Format } from './format.js';
import { planBodyFromV1, recipeFromV1, recordFromV1, revisionFromV1 } from './v1-convert.js';
import type { HeaderV1, LogV1, PlanBodyV1, RecordV1, RevisionV1, RunV1 } from './v1.js';

export const FORMAT_1: Format = {
  header: (json) => checked(json, isHeader),
  record: (json) => recordFromV1(checked(json, isRecord)),
  revision: (json) => revisionFromV1(checked(json, isRevision)),
  recipe: (json) => recipeFromV1(checked(json, hasRecipe)),
  run: (json) => checked(json, isRun),
  log: (json) => json as LogV1,
  planBody: (json) => planBodyFromV1(json as PlanBodyV1),
};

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
