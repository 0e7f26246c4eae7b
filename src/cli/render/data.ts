import { stringify, type ScalarTag } from 'yaml';
import type { OutputValue } from '../../commands/outputs.js';
import { formatJson } from '../../values/json.js';
import { isScalar, map, string, type Value } from '../../values/value.js';

/** A number written with its own digits, so that `1.0` and large integers keep their form. */
class Digits {
  constructor(readonly text: string) {}
}

const SPECIAL_FLOATS: Readonly<Record<string, string>> = { Infinity: '.inf', '-Infinity': '-.inf', NaN: '.nan' };

const DIGITS: ScalarTag = {
  tag: '!digits',
  default: true,
  identify: (value) => value instanceof Digits,
  resolve: (text) => text,
  stringify: ({ value }) => (value as Digits).text,
};

function toYamlData(value: Value): unknown {
  switch (value.kind) {
    case 'string':
      return value.text;
    case 'boolean':
      return value.text === 'true';
    case 'integer':
    case 'float':
      // To YAML 1.1 a float needs its point.
      return new Digits(SPECIAL_FLOATS[value.text] ?? value.text.replace(/^(-?\d+)e/, '$1.0e'));
    case 'list':
      return value.items.map(toYamlData);
    case 'map':
      return new Map(value.entries.map(([key, child]) => [key, toYamlData(child)]));
    default:
      return null;
  }
}

/** JSON, or YAML in xOpera's style that reads the same as YAML 1.1 and as 1.2. */
export function renderData(value: Value, format: string | undefined): string {
  if (format === 'json') return formatJson(value, 2);
  return stringify(toYamlData(value), {
    customTags: [DIGITS],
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
