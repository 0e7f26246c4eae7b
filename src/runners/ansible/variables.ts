import { formatJson } from '../../values/json.js';
import { contains, isScalar, map, transform, type Scalar, type Value } from '../../values/value.js';

/**
 * Text with none of these can hold no template and no call. It is left unmarked, because Ansible refuses marked text
 * in conditions such as `when: "'{{ name }}' == 'a'"`, which xOpera's playbooks use.
 */
const JINJA_SYNTAX = /[{}()[\]|'"#]/;

const needsMark = (value: Value): boolean =>
  value.kind === 'string' && !value.authored && JINJA_SYNTAX.test(value.text);

/** A variables or inventory file in which only authored strings can be expanded as Jinja. */
export function formatVariables(document: Value): string {
  if (contains(document, hasAwkwardKey)) return `---\n${formatYaml(document)}\n`;
  return formatJson(transform(document, (part) => (needsMark(part) ? map([['__ansible_unsafe', part]]) : part)));
}

/** Ansible's JSON cannot mark a key or make it a number, and takes a map with a key such as `__ansible_unsafe` for a wrapper of its own. */
function hasAwkwardKey(value: Value): boolean {
  if (value.kind !== 'map') return false;
  return value.integerKeys === true || value.entries.some(([key]) => key.includes('{') || key.startsWith('__ansible_'));
}

/** Ansible retypes `!unsafe "1"` as if it had no quotes, but text with Jinja's syntax in it reads only as a string. */
function formatYaml(value: Value): string {
  if (value.kind === 'list') return `[${value.items.map(formatYaml).join(', ')}]`;
  if (value.kind === 'map') {
    const kindOf = (key: string): Scalar['kind'] =>
      value.integerKeys && /^(0|-?[1-9]\d*)$/.test(key) ? 'integer' : 'string';
    const pairs = value.entries.map(
      ([text, child]) => `? ${formatYaml({ kind: kindOf(text), text })} : ${formatYaml(child)}`,
    );
    return `{${pairs.join(',\n ')}}`;
  }
  if (!isScalar(value)) return 'null';
  if (value.kind === 'string') return `${needsMark(value) ? '!unsafe ' : ''}${yamlString(value.text)}`;
  return value.kind === 'float'
    ? `!!float ${value.text.replace('Infinity', '.inf').replace('NaN', '.nan')}`
    : value.text;
}

function yamlString(text: string): string {
  const escape = (char: string): string => `\\U${char.codePointAt(0)!.toString(16).padStart(8, '0')}`;
  return `"${text.replace(/[^ -~]|["\\]/gu, escape)}"`;
}
