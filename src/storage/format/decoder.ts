import type { InstanceRecord } from '../../records/record.js';
import type { OperationLog, Recipe, Revision, Run } from '../documents.js';
import { FORMAT } from './encoder.js';
import type { Format } from './format.js';
import { PartReader } from './parts.js';
import { formatOf } from './upgrade.js';

/** Reads one state's documents, each in the format that it is marked with. Each method throws if it cannot. */
export class Decoder {
  /** Whether any document so far was in an older format. */
  hasReadOlder = false;
  private readonly parts: PartReader;

  /** `readDocument` gives a document's unsealed text. */
  constructor(readDocument: (key: string) => string) {
    this.parts = new PartReader(readDocument);
  }

  record(text: string): InstanceRecord {
    const json = this.parts.parse(text);
    return this.formatFor(json).record(json);
  }

  revision(text: string): Revision {
    const json = this.parts.parse(text);
    return this.formatFor(json).revision(json);
  }

  /** Reads a revision's document, but none of the shared parts, so it can outlive the revision. */
  recipe(text: string): Recipe {
    const json = JSON.parse(text) as object;
    return this.formatFor(json).recipe(json);
  }

  run(text: string): Run {
    const json = JSON.parse(text) as object;
    return this.formatFor(json).run(json);
  }

  /** A log is never rewritten, so an old one does not count as an older document. */
  log(text: string): OperationLog {
    const json = JSON.parse(text) as object;
    return formatOf(markOf(json))!.log(json);
  }

  private formatFor(json: object): Format {
    const mark = markOf(json);
    if (mark !== FORMAT) this.hasReadOlder = true;
    return formatOf(mark)!;
  }
}

/** Format 1 marks only its header. */
const markOf = (json: { format?: unknown }): unknown => json.format ?? 1;
