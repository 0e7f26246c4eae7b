import { stringify, type ScalarTag } from 'yaml';
import type { OutputValue } from '../../commands/outputs.js';
import { escapeNonAscii, formatJson } from '../../values/json.js';
import { isScalar, map, string, type Value } from '../../values/value.js';

/** A scalar that is written as it is given, so that `1.0` and large integers keep their form. */
class Verbatim {
  constructor(readonly text: string) {}
}

const SPECIAL_FLOATS: Readonly<Record<string, string>> = { Infinity: '.inf', '-Infinity': '-.inf', NaN: '.nan' };

const VERBATIM: ScalarTag = {
  tag: '!verbatim',
  default: true,
  identify: (value) => value instanceof Verbatim,
  resolve: (text) => text,
  stringify: ({ value }) => (value as Verbatim).text,
};

/** What the library would leave bare or unescaped, and YAML 1.1 refuses or reads as something else. */
const AWKWARD = /[^\P{Cc}\n]|[\u2028\u2029\ufeff\ufffe\uffff]/gu;

function toYamlText(text: string): string | Verbatim {
  if (text.search(AWKWARD) < 0 && text !== '=' && text !== '<<') return text;
  return new Verbatim(JSON.stringify(text).replace(AWKWARD, escapeNonAscii));
}

function toYamlData(value: Value): unknown {
  switch (value.kind) {
    case 'string':
      return toYamlText(value.text);
    case 'boolean':
      return value.text === 'true';
    case 'integer':
    case 'float':
      // To YAML 1.1 a float needs its point.
      return new Verbatim(SPECIAL_FLOATS[value.text] ?? value.text.replace(/^(-?\d+)e/, '$1.0e'));
    case 'list':
      return value.items.map(toYamlData);
    case 'map':
      return new Map(
        value.entries.map(([key, child]) => [
          value.integerKeys && /^-?\d+$/.test(key) ? new Verbatim(key) : toYamlText(key),
          toYamlData(child),
        ]),
      );
    default:
      return null;
  }
}

/** JSON, or YAML in xOpera's style that reads the same as YAML 1.1 and as 1.2. */
export function renderData(value: Value, format: string | undefined): string {
  if (format === 'json') return formatJson(value, 2);
  return stringify(toYamlData(value), {
    customTags: [VERBATIM],
    compat: 'yaml-1.1',
    indentSeq: false,
    singleQuote: true,
    lineWidth: 0,
  });
}

export function renderOutputs(outputs: readonly OutputValue[], format: string | undefined): string {
  return renderData(
    map(
      outputs.map(({ name, description, exact }) => [
        name,
        map([
          ['description', string(description)],
          ['value', exact],
        ]),
      ]),
    ),
    format,
  );
}

export function renderRaw(value: Value): string {
  return isScalar(value) ? value.text : formatJson(value);
}
