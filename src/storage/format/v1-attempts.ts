// Format 1 names the subject of an attempted change by its path alone.

import { slotSubject, type Subject } from '../../model/subject.js';
import type { Attempt } from '../../records/record.js';
import type { Path } from '../../values/value.js';
import type { RecordV1 } from './v1.js';

type AttemptV1 = NonNullable<RecordV1['attempted']>[number];

export function attemptFromV1({ path, before, after }: AttemptV1): Attempt {
  return { subject: subjectAt(path), before, after };
}

/** Only what an update in place can change was ever stored: properties, artifacts and operations. */
function subjectAt(path: Path): Subject {
  const [section, first = '', , third = '', part, input = ''] = path.map(String);
  if (section === 'properties') return slotSubject('property', { name: first }, path.slice(2));
  if (section === 'capabilities') return slotSubject('property', { capability: first, name: third }, path.slice(4));
  if (section === 'artifacts') return { kind: 'artifact', name: first, part: path.length > 2 ? 'deploy_path' : 'file' };
  const operation = `${first}.${third}`;
  if (part === 'inputs') return { kind: 'input', operation, name: input, path: path.slice(6) };
  return { kind: 'implementation', operation, part: part === 'primary' ? part : 'dependencies' };
}
