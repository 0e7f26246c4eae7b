import type { Retries } from '../../model/topology.js';
import { secondsIn } from '../../support/duration.js';
import type { Assignment } from '../../syntax/definitions.js';
import type { Reporter } from '../report.js';

const DEFAULT_DELAY_SECONDS = 5;
const LONGEST_DELAY_SECONDS = 24 * 3600;

/** What `opera.retries` and `opera.retry_delay` ask for. Unset if an operation is tried only once. */
export function retriesOf(metadata: ReadonlyMap<string, Assignment>, report: Reporter): Retries | undefined {
  const read = (key: string, parse: (text: string) => number | undefined, wanted: string): number | undefined => {
    const value = metadata.get(key)?.value;
    const number = value?.kind === 'scalar' ? parse(value.text) : undefined;
    if (value && number === undefined) report.error(value, 'bad-metadata', `'${key}' must be ${wanted}.`);
    return number;
  };
  const count = read('opera.retries', wholeNumberIn, 'a whole number from 0, such as 3');
  const delay = read('opera.retry_delay', delayIn, 'a time of at most a day, such as 10s or 2m');
  return count ? { count, delaySeconds: delay ?? DEFAULT_DELAY_SECONDS } : undefined;
}

function wholeNumberIn(text: string): number | undefined {
  return /^\d+$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : undefined;
}

function delayIn(text: string): number | undefined {
  const seconds = secondsIn(text);
  return seconds !== undefined && seconds <= LONGEST_DELAY_SECONDS ? seconds : undefined;
}
