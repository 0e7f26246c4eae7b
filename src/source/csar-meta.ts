import { OperaError, error, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { SourceText } from '../syntax/source-text.js';
import { at, type Span } from '../syntax/tree.js';

export const META_PATH = 'TOSCA-Metadata/TOSCA.meta';

const VERSIONS = { 'TOSCA-Meta-File-Version': ['1.0', '1.1'], 'CSAR-Version': ['1.0', '1.1', '2.0'] };

export type CsarMeta = ReadonlyMap<string, Span & { readonly text: string }>;

/** Reads TOSCA.meta: `Name: value` lines, which may run on after a leading space. The first of each name counts. */
export function parseCsarMeta(source: SourceText): CsarMeta {
  const meta = new Map<string, Span & { text: string }>();
  const problems: Diagnostic[] = [];
  const report = (span: Span, message: string): number => problems.push(at(span, error('bad-csar', message)));
  let last: { text: string } | undefined;
  let start = 0;
  for (const line of source.text.split('\n')) {
    const span = { source, start, end: start + line.length };
    start = span.end + 1;
    if (/^\s*(?:#|$)|^---/.test(line)) continue;
    const [, name, value] = /^\s*([\w.-]+) ?:(?!\/)(.*)$/s.exec(line) ?? [];
    if (name !== undefined && value !== undefined) {
      const field = { ...span, text: unquote(value) };
      if (!meta.has(name)) meta.set(name, field);
      last = field;
    } else if (last && /^\s/.test(line)) last.text += `${last.text && ' '}${unquote(line)}`;
    else throw new OperaError([at(span, error('bad-csar', "A line of TOSCA.meta must read 'Name: value'."))]);
  }

  const required = ['CSAR-Version', 'Created-By'];
  if (meta.get('CSAR-Version')?.text !== '2.0') required.unshift('TOSCA-Meta-File-Version');
  for (const name of required) if (!meta.has(name)) report({ source, start: 0, end: 0 }, `TOSCA.meta lacks '${name}'.`);
  for (const [name, known] of Object.entries(VERSIONS)) {
    const version = meta.get(name);
    if (version && !known.includes(version.text)) report(version, `${name} must be one of ${known.join(', ')}.`);
  }
  if (problems.length > 0) throw new OperaError(problems);
  return meta;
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
