import type { Diagnostic, Location } from '../diagnostics/diagnostic.js';
import { NULL, boolean, float, integer, list, map, string, type Value } from '../values/value.js';
import type { SourceText } from './source-text.js';

/** Offsets into a text. They become lines and columns only when something is reported. */
export interface Span {
  readonly source: SourceText;
  readonly start: number;
  readonly end: number;
}

export type CoreType = 'string' | 'integer' | 'float' | 'boolean' | 'null';

export interface ScalarNode extends Span {
  readonly kind: 'scalar';
  /** As written, less quotes and escapes: `1.10`, `0755`, `yes`. */
  readonly text: string;
  /** Quoted, a block scalar or explicitly tagged: its type is not open to another reading. */
  readonly quoted: boolean;
  /** Its type in YAML 1.2's core schema. */
  readonly core: CoreType;
  /** Tagged `!vault` in an inputs file: the text is what `ansible-vault` wrote. */
  readonly vaulted?: true;
  /** Of a key that is a list or map, which only TOSCA 2.0 allows. `text` is then its source. */
  readonly structure?: ListNode | MapNode;
}

export interface ListNode extends Span {
  readonly kind: 'list';
  readonly items: readonly TreeNode[];
}

export interface MapEntry {
  readonly key: ScalarNode;
  readonly value: TreeNode;
}

/** Merge keys are already applied, and no key occurs twice. */
export interface MapNode extends Span {
  readonly kind: 'map';
  readonly entries: readonly MapEntry[];
  /** A TOSCA 2.0 call, however it is written. Its one entry is the name, without `$`, and the list of arguments. */
  readonly call?: true;
}

/** An alias is the very node that it names, so one node may occur in several places, though never inside itself. */
export type TreeNode = ScalarNode | ListNode | MapNode;

export function child(node: TreeNode | undefined, key: string): TreeNode | undefined {
  return node?.kind === 'map' ? node.entries.find((entry) => entry.key.text === key)?.value : undefined;
}

export function isNull(node: TreeNode | undefined): boolean {
  return node?.kind === 'scalar' && node.core === 'null';
}

export function isTosca2({ source }: Span): boolean {
  return source.isTosca2;
}

export interface CallSyntax {
  readonly name: ScalarNode;
  readonly args: readonly TreeNode[];
}

export function callNode(span: Span, name: ScalarNode, args: readonly TreeNode[]): MapNode {
  const place = { source: span.source, start: span.start, end: span.end };
  return {
    kind: 'map',
    ...place,
    call: true,
    entries: [{ key: name, value: { kind: 'list', ...place, items: args } }],
  };
}

/** Unset unless the node is a TOSCA 2.0 call. */
export function callOf(node: TreeNode): CallSyntax | undefined {
  if (node.kind !== 'map' || !node.call) return undefined;
  const { key, value } = node.entries[0]!;
  return { name: key, args: (value as ListNode).items };
}

export function locate(span: Span): Location {
  return span.source.locate(span.start, span.end);
}

export function at(span: Span, diagnostic: Diagnostic): Diagnostic {
  return { ...diagnostic, location: locate(span) };
}

/** Their arguments name a value and do not hold it. */
const NAMING_FUNCTIONS = ['get_input', 'get_property', 'get_attribute'];

/** Hides a node's scalars in every excerpt, also in those of locations that were made earlier. */
export function hideInExcerpts(node: TreeNode): void {
  if (node.kind === 'scalar') node.source.mask(node.start, node.end);
  else if (node.kind === 'list') node.items.forEach(hideInExcerpts);
  else
    for (const { key, value } of node.entries)
      if (!NAMING_FUNCTIONS.includes(key.text.replace(/^\$/, ''))) hideInExcerpts(value);
}

export function coreTypeOf(plainText: string): CoreType {
  if (/^(?:|~|null|Null|NULL)$/.test(plainText)) return 'null';
  if (/^(?:true|True|TRUE|false|False|FALSE)$/.test(plainText)) return 'boolean';
  if (/^(?:[-+]?\d+|0o[0-7]+|0x[\da-fA-F]+)$/.test(plainText)) return 'integer';
  const number = /^(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
  return number.test(plainText) ? 'float' : 'string';
}

/** A scalar as YAML 1.2 reads it, which is how templates are read. */
export function coreValue({ text, core }: ScalarNode): Value {
  switch (core) {
    case 'null':
      return NULL;
    case 'boolean':
      return boolean(text.toLowerCase() === 'true');
    case 'integer':
      return integer(BigInt(text));
    case 'float':
      return float(Number(text.replace(/\.inf$/i, 'Infinity')));
    case 'string':
      return string(text);
  }
}

/** A scalar as YAML 1.1 reads it, which is how xOpera reads inputs files. Dates stay text. */
export function yaml11Value(node: ScalarNode): Value {
  const { text } = node;
  if (node.quoted || node.core === 'null' || node.core === 'boolean') return coreValue(node);
  if (/^(?:yes|Yes|YES|on|On|ON)$/.test(text)) return boolean(true);
  if (/^(?:no|No|NO|off|Off|OFF)$/.test(text)) return boolean(false);
  if (/^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/.test(text)) return coreValue(node);

  const unsigned = text.replace(/^[-+]/, '');
  const digits = unsigned.replaceAll('_', '');
  const sign = text.startsWith('-') ? -1 : 1;
  const whole = (magnitude: string | bigint): Value => integer(BigInt(sign) * BigInt(magnitude));
  if (/^(?:0b_*[01][01_]*|0x_*[\da-fA-F][\da-fA-F_]*|0|[1-9][\d_]*)$/.test(unsigned)) return whole(digits);
  if (/^0[0-7_]+$/.test(unsigned)) return whole(`0o${digits}`);
  if (/^[1-9][\d_]*(?::[0-5]?\d){1,20}$/.test(unsigned)) {
    return whole(digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n));
  }
  if (/^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/.test(text)) return float(sign * Number(digits));
  if (/^\d[\d_]*(?::[0-5]?\d){1,20}\.[\d_]*$/.test(unsigned)) {
    return float(sign * digits.split(':').reduce((sum, part) => sum * 60 + Number(part), 0));
  }
  return string(text);
}

/** A tree as plain data, with no declared type to guide it. */
export function valueOf(node: TreeNode, readScalar: (scalar: ScalarNode) => Value = coreValue): Value {
  if (node.kind === 'scalar') return readScalar(node);
  if (node.kind === 'list') return list(node.items.map((item) => valueOf(item, readScalar)));
  return map(node.entries.map(({ key, value }) => [key.text, valueOf(value, readScalar)]));
}
