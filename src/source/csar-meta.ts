import { OperaError, error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import type { SourceText } from '../syntax/source-text.js';
import { at, type Span } from '../syntax/tree.js';
import { tooLarge } from './text.js';

export const META_PATH = 'TOSCA-Metadata/TOSCA.meta';

const VERSIONS = { 'TOSCA-Meta-File-Version': ['1.0', '1.1'], 'CSAR-Version': ['1.0', '1.1', '2.0'] };

type Field = Span & { readonly text: string };

export interface CsarMeta {
  /** The first field of a name, which may be written in any case. */
  get(name: string): Field | undefined;
  /** Breaches of the format. They need not stop a file that names its entry from being used. */
  readonly faults: readonly Diagnostic[];
}

/** Reads TOSCA.meta: `Name: value` lines, which may run on after a leading space. */
export function parseCsarMeta(source: SourceText): CsarMeta {
  if (source.text.length > LIMITS.csarMetaBytes) throw tooLarge(source.name, LIMITS.csarMetaBytes);
  const fields = new Map<string, Field>();
  const get = (name: string): Field | undefined => fields.get(name.toLowerCase());
  const faults: Diagnostic[] = [];
  const report = (span: Span, message: string): number => faults.push(at(span, error('bad-csar', message)));
  let last: { text: string } | undefined;
  let start = 0;
  for (const line of source.text.split('\n')) {
    const span = { source, start, end: start + line.length };
    start = span.end + 1;
    if (/^\s*(?:#|$)|^---/.test(line)) continue;
    const [, name, value] = /^\s*([\w.-]+) ?:(?!\/)(.*)$/s.exec(line) ?? [];
    if (name !== undefined && value !== undefined) {
      const field = { ...span, text: unquote(value) };
      if (!get(name)) fields.set(name.toLowerCase(), field);
      last = field;
    } else if (last && /^\s/.test(line)) last.text += `${last.text && ' '}${unquote(line)}`;
    else if (faults.length === 0) report(span, "A line of TOSCA.meta must read 'Name: value'.");
  }

  const required = ['CSAR-Version', 'Created-By'];
  if (get('CSAR-Version')?.text !== '2.0') required.unshift('TOSCA-Meta-File-Version');
  for (const name of required) if (!get(name)) report({ source, start: 0, end: 0 }, `TOSCA.meta lacks '${name}'.`);
  for (const [name, known] of Object.entries(VERSIONS)) {
    const version = get(name);
    if (version && !known.includes(version.text)) report(version, `${name} must be one of ${known.join(', ')}.`);
  }
  if (faults.length > 0 && !get('Entry-Definitions')) throw new OperaError(faults);
  return { get, faults };
}

/** xOpera reads the file as YAML, so quotes and comments occur. */
function unquote(value: string): string {
  const text = value.trim();
  return /^("[^"]*"|'[^']*')(?:\s+#.*)?$/.exec(text)?.[1]?.slice(1, -1) ?? text.replace(/\s#.*/, '').trimEnd();
}

export function formatCsarMeta(entry: string): string {
  return [
    'TOSCA-Meta-File-Version: 1.1',
    'CSAR-Version: 1.1',
    'Created-By: xOpera TOSCA orchestrator',
    `Entry-Definitions: ${entry}\n`,
  ].join('\n');
}
