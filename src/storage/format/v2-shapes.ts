/**
 * Format 2 stores everything just as it is in memory, so nothing is copied. An error here means that an in-memory
 * type has changed. That needs a conversion in `v2-decoder.ts` and the encoder, or format 3 if something new is to be
 * stored. A member named `schema` or `tree` is a shared part (`parts.ts`).
 */
import type { InstanceRecord } from '../../records/record.js';
import type { Header, OperationLog, PlanBody, Revision, Run } from '../documents.js';
import type { HeaderV2, LogV2, PlanBodyV2, RevisionV2, RunV2 } from './v2-documents.js';
import type { RecordV2 } from './v2-record.js';

/** With every member required, at any depth: assignment alone overlooks an optional member that one side lacks. */
type Full<Type> = Type extends object ? { [Member in keyof Type]-?: Full<Type[Member]> } : Type;

type Same<A, B> = [A, B, Full<A>, Full<B>] extends [B, A, Full<B>, Full<A>] ? true : false;

type Holds<Check extends true> = Check;

export type StoredAsTheyAre = [
  Holds<Same<Header, HeaderV2>>,
  Holds<Same<InstanceRecord, RecordV2>>,
  Holds<Same<Revision, RevisionV2>>,
  Holds<Same<Run, RunV2>>,
  Holds<Same<OperationLog, LogV2>>,
  Holds<Same<PlanBody, PlanBodyV2>>,
];
