/**
 * What format 1 stores just as it is in memory, so that it needs no copying. An error here means that an in-memory
 * type has changed: convert it in `v1-convert.ts`, and take it off this list. Never edit `v1.ts` to match.
 */
import type { Output, Spec } from '../../model/topology.js';
import type { Trigger, Workflow } from '../../model/workflow.js';
import type { InstanceRecord, RecordedRead, UnfinishedUpdate } from '../../records/record.js';
import type { Schema } from '../../values/schema.js';
import type { Header, OperationLog, PlanBody, Recipe, Revision, Run } from '../documents.js';
import type {
  HeaderV1,
  LogV1,
  OutputV1,
  PlanBodyV1,
  RecipeV1,
  RecordV1,
  RevisionV1,
  RunV1,
  SchemaV1,
  SpecV1,
  TriggerV1,
  WorkflowV1,
} from './v1.js';

/** With every member required, at any depth: assignment alone overlooks an optional member that one side lacks. */
type Full<Type> = Type extends object ? { [Member in keyof Type]-?: Full<Type[Member]> } : Type;

type Same<A, B> = [A, B, Full<A>, Full<B>] extends [B, A, Full<B>, Full<A>] ? true : false;

/** Without the members that `v1-topology.ts` converts, at any depth. */
type Unconverted<Type> = Type extends object
  ? {
      [Member in keyof Type]: Member extends
        'schema' | 'expression' | 'condition' | 'constraints' | 'deployPath' | 'entry' | 'key'
        ? true
        : Unconverted<Type[Member]>;
    }
  : Type;

type SameBesidesConverted<A, B> = Same<Unconverted<A>, Unconverted<B>>;

type Holds<Check extends true> = Check;

type Converted =
  | 'spec'
  | 'reported'
  | 'reads'
  | 'epoch'
  | 'beforeRefresh'
  | 'wasStarted'
  | 'planned'
  | 'unfinishedUpdate'
  | 'doneSteps';
type ConvertedV1 =
  | 'spec'
  | 'written'
  | 'seen'
  | 'changedAt'
  | 'baseline'
  | 'built'
  | 'due'
  | 'doomed'
  | 'owed'
  | 'attempted'
  | 'finished';

export type StoredAsTheyAre = [
  Holds<Same<Header, HeaderV1>>,
  Holds<Same<Run, RunV1>>,
  Holds<Same<OperationLog, LogV1>>,
  Holds<Same<PlanBody, PlanBodyV1>>,
  Holds<Same<Recipe, RecipeV1>>,
  Holds<Same<Exclude<keyof Revision, 'recipe'>, Exclude<keyof RevisionV1, keyof RecipeV1>>>,
  Holds<SameBesidesConverted<Output, OutputV1>>,
  Holds<SameBesidesConverted<Workflow, WorkflowV1>>,
  Holds<SameBesidesConverted<Trigger, TriggerV1>>,
  Holds<SameBesidesConverted<Spec, SpecV1>>,
  Holds<SameBesidesConverted<Schema, SchemaV1>>,
  Holds<Same<Omit<InstanceRecord, Converted>, Omit<RecordV1, ConvertedV1>>>,
  Holds<Same<InstanceRecord['reported'], RecordV1['written']>>,
  Holds<Same<Omit<RecordedRead, 'producerEpoch'>, Omit<RecordV1['seen'][number], 'stamp'>>>,
  Holds<Same<keyof UnfinishedUpdate, 'reason' | 'attempted'>>,
];
