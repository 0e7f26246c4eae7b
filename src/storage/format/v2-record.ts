/** Format 2's record of an instance. */
import type { ReadV1, RecordV1 } from './v1.js';
import type { SpecV2 } from './v2-topology.js';
import type { PathV2, SlotV2, ValueV2 } from './v2-values.js';

interface SlotValueV2 extends SlotV2 {
  readonly value: ValueV2;
}

interface RecordedReadV2 {
  readonly read: ReadV1;
  readonly value?: ValueV2;
  readonly producerEpoch?: number;
  readonly applied?: ValueV2;
}

type SubjectV2 =
  | { readonly kind: 'identity'; readonly aspect: 'type' | 'host' | 'role' | 'requirement' }
  | { readonly kind: 'property' | 'attribute'; readonly slot: SlotV2; readonly path: PathV2 }
  | { readonly kind: 'artifact'; readonly name: string; readonly part: 'file' | 'deploy_path' }
  | { readonly kind: 'implementation'; readonly operation: string; readonly part: 'primary' | 'dependencies' }
  | { readonly kind: 'input'; readonly operation: string; readonly name: string; readonly path: PathV2 };

interface AttemptV2 {
  readonly subject: SubjectV2;
  readonly before: ValueV2 | undefined;
  readonly after: ValueV2 | undefined;
}

type StalenessV2 =
  | { readonly kind: 'read'; readonly read: ReadV1; readonly built?: ValueV2 }
  | { readonly kind: 'target'; readonly target: string };

/** `records/<id>` */
export interface RecordV2 {
  readonly spec: SpecV2;
  readonly stage: RecordV1['stage'] | 'checking';
  readonly reported: readonly SlotValueV2[];
  readonly reads: readonly RecordedReadV2[];
  readonly epoch: number;
  readonly beforeRefresh?: readonly SlotValueV2[];
  readonly refreshed?: readonly SlotV2[];
  readonly restored?: readonly (SlotV2 & { readonly path: PathV2; readonly value?: ValueV2 })[];
  readonly stale?: readonly StalenessV2[];
  readonly gone?: true;
  readonly generation?: { readonly number: number; readonly latest: number };
  readonly predecessor?: string;
  readonly failed?: true;
  readonly wasStarted?: true;
  readonly undeploying?: true;
  readonly planned?: 'change' | 'replace' | 'forced-replace';
  readonly unfinishedUpdate?: { readonly reason: string; readonly attempted: readonly AttemptV2[] };
  readonly doneSteps?: readonly string[];
  readonly knownHosts?: string;
  readonly formerAddresses?: readonly { readonly machine: string; readonly address: string }[];
}
