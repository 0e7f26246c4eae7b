import { isAbsolute, relative, resolve } from 'node:path';
import type { Diagnostic, Location } from '../../diagnostics/diagnostic.js';
import type { Palette } from './palette.js';

export function renderDiagnostic({ severity, message, location, hint }: Diagnostic, palette: Palette): string {
  const paint = severity === 'error' ? palette.red : palette.yellow;
  const place = location ? `${palette.bold(`${location.file}:${location.line}:${location.column}:`)} ` : '';
  const hints = hint?.split('\n').map((line) => `  ${palette.cyan(line)}`) ?? [];
  return [
    `${place}${paint(palette.bold(`${severity}:`))} ${message}`,
    ...(location ? excerptOf(location, paint, palette) : []),
    ...hints,
  ].join('\n');
}

function excerptOf(location: Location, paint: Palette['red'], palette: Palette): string[] {
  const { line, excerpt } = location;
  const { column, length = 1 } = location.shifted ?? location;
  if (excerpt === undefined) return [];
  const gutter = `  ${line} | `;
  const source = palette.dim(gutter) + excerpt;
  if (column > excerpt.length + 1) return [source];
  const indent = excerpt.slice(0, column - 1).replace(/[^\t]/g, ' ');
  const carets = '^'.repeat(Math.max(1, Math.min(length, excerpt.length - column + 1)));
  return [source, palette.dim('| '.padStart(gutter.length)) + indent + paint(carets)];
}

/** A GitHub Actions workflow command, which puts the diagnostic on its line in a pull request. */
export function renderAnnotation(
  { severity, code, message, location, hint }: Diagnostic,
  workspace: string | undefined,
): string {
  const text = (raw: string): string => raw.replaceAll('%', '%25').replaceAll('\r', '%0D').replaceAll('\n', '%0A');
  const property = (raw: string): string => text(raw).replaceAll(':', '%3A').replaceAll(',', '%2C');
  const inWorkspace = location && workspace ? relative(workspace, resolve(location.file)) : undefined;
  const file = inWorkspace && !inWorkspace.startsWith('..') && !isAbsolute(inWorkspace) ? inWorkspace : location?.file;
  const place = location && file ? `file=${property(file)},line=${location.line},col=${location.column},` : '';
  return `::${severity} ${place}title=${property(code)}::${text(hint ? `${message}\n${hint}` : message)}`;
}
