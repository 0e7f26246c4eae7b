import { isAlias, isMap, isPair, isScalar, type CST, type Pair, type ParsedNode, type Scalar } from 'yaml';
import type { Budget, Extent } from '../diagnostics/budget.js';
import type { DiagnosticCode } from '../diagnostics/codes.js';
import { OperaError, error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { suggest } from '../diagnostics/suggest.js';
import type { SourceText } from '../syntax/source-text.js';
import {
  at,
  coreTypeOf,
  hideInExcerpts,
  locate,
  type MapEntry,
  type ScalarNode,
  type TreeNode,
} from '../syntax/tree.js';
import { maskIfLikelySecret, maskUrlPasswords } from './likely-secrets.js';

type Collection = Extract<ParsedNode, { items: unknown }>;

/** The part of a collection that has been converted so far. */
interface Items {
  readonly start: number;
  readonly items: TreeNode[];
  readonly entries: MapEntry[];
  values: number;
  characters: number;
  depth: number;
}

/** A node, with what it expands to and how deep that nests. */
interface Measured extends Extent {
  readonly node: TreeNode;
  readonly depth: number;
}

const STANDARD_TAG = 'tag:yaml.org,2002:';
const VAULT_TAG = '!vault';

/** Converts the `yaml` package's nodes into the located tree, applying aliases and merge keys within limits. */
export class TreeBuilder {
  /** Problems that leave the tree usable. Others are thrown. */
  readonly diagnostics: Diagnostic[] = [];
  /** The keys that are lists or maps. */
  readonly structuredKeys: ScalarNode[] = [];
  private readonly anchors = new Map<string, Measured>();
  private readonly begun = new Map<CST.Token | undefined, Items>();

  constructor(
    private readonly source: SourceText,
    private readonly budget: Budget,
  ) {}

  build(node: ParsedNode | null): TreeNode {
    return this.convert(node, 0).node;
  }

  /** Converts the first items of a collection that is still being parsed. */
  begin(token: CST.Token, part: Collection): void {
    this.begun.set(token, this.append(part, this.begun.get(token)));
  }

  refuse(offset: number, code: DiagnosticCode, message: string, hint?: string): OperaError {
    return new OperaError([at({ source: this.source, start: offset, end: offset }, error(code, message, hint))]);
  }

  tooDeep(offset: number): OperaError {
    return this.refuse(
      offset,
      'too-deep',
      `Lists and maps nest deeper than the limit of ${LIMITS.nestingDepth} levels.`,
    );
  }

  private convert(node: ParsedNode | null, offset: number): Measured {
    if (node === null) return { node: this.scalarAt(offset, offset, '', false), values: 1, characters: 0, depth: 0 };
    const [start] = node.range;
    if (isAlias(node)) return this.follow(node.source, start);
    if (node.tag === VAULT_TAG) {
      if (this.source.role !== 'inputs' || !isScalar(node)) {
        const hint =
          'Move it to an inputs file and read it with get_input, or to the group_vars of an Ansible project.';
        throw this.refuse(start, 'yaml-syntax', 'Only text in an inputs file can be a !vault value.', hint);
      }
    } else if (node.tag && node.tag !== '!' && !node.tag.startsWith(STANDARD_TAG)) {
      throw this.refuse(
        start,
        'yaml-syntax',
        'Custom YAML tags are not supported.',
        "Quote text that starts with '!'.",
      );
    }
    const measured = isScalar(node) ? this.scalar(node) : this.collection(node);
    if (node.anchor) this.anchors.set(node.anchor, measured);
    return measured;
  }

  private follow(alias: string, offset: number): Measured {
    const target = this.anchors.get(alias);
    if (!target) {
      // The alias is not quoted, as it may be a password that starts with a star.
      const hint =
        suggest(alias, this.anchors.keys()) ?? "Define the anchor first, or quote text that starts with '*'.";
      throw this.refuse(offset, 'unknown-alias', 'This alias names no anchor that is complete before it.', hint);
    }
    if (!this.budget.spend(target)) throw this.refuse(offset, 'too-many-values', this.budget.refusalFor('this alias'));
    return target;
  }

  private scalar({ range: [start, end], source: text, type, tag }: Scalar.Parsed): Measured {
    if (!text.isWellFormed()) {
      const hint = 'Write the character itself, or escape it as \\U and eight digits.';
      throw this.refuse(start, 'not-text', 'This text holds half of a surrogate pair, which is no character.', hint);
    }
    if (text.includes('@')) maskUrlPasswords(this.source, start, end);
    if (tag === VAULT_TAG)
      return {
        node: { ...this.scalarAt(start, end, text, true), vaulted: true },
        values: 1,
        characters: text.length,
        depth: 0,
      };
    const wanted = tag?.slice(STANDARD_TAG.length);
    const isText = wanted === undefined ? type !== 'PLAIN' : !['int', 'float', 'bool', 'null'].includes(wanted);
    const node = this.scalarAt(start, end, text, isText);
    const typed: ScalarNode = wanted === 'float' && node.core === 'integer' ? { ...node, core: 'float' } : node;
    const measured = { node: typed, values: 1, characters: text.length, depth: 0 };
    this.budget.earnForWritten(measured);
    return measured;
  }

  private scalarAt(start: number, end: number, text: string, quoted: boolean): ScalarNode {
    return {
      kind: 'scalar',
      source: this.source,
      start,
      end,
      text,
      quoted,
      core: quoted ? 'string' : coreTypeOf(text),
    };
  }

  private collection(node: Collection): Measured {
    const { start, items, entries, values, characters, depth } = this.append(node, this.begun.get(node.srcToken));
    this.begun.delete(node.srcToken);
    this.budget.earnForWritten({ values: 1, characters: 0 });
    if (depth >= LIMITS.nestingDepth) throw this.tooDeep(start);
    const [source, end] = [this.source, node.range[1]];
    // Copies are no longer than their content, whereas a grown array keeps room to spare.
    const built: TreeNode = isMap(node)
      ? { kind: 'map', source, start, end, entries: this.merged(entries).slice() }
      : { kind: 'list', source, start, end, items: items.slice() };
    return { node: built, values: values + 1, characters, depth: depth + 1 };
  }

  private append(node: Collection, begun: Items | undefined): Items {
    const all = begun ?? { start: node.range[0], items: [], entries: [], values: 0, characters: 0, depth: 0 };
    const add = (part: ParsedNode | null, offset: number): TreeNode => {
      const measured = this.convert(part, offset);
      all.values += measured.values;
      all.characters += measured.characters;
      all.depth = Math.max(all.depth, measured.depth);
      return measured.node;
    };
    for (const item of node.items as (ParsedNode | Pair<ParsedNode, ParsedNode | null>)[]) {
      if (!isPair(item)) {
        all.items.push(add(item, all.start));
        continue;
      }
      const key = this.asKey(add(item.key, all.start));
      const entry = { key, value: add(item.value, key.end) };
      maskIfLikelySecret(entry);
      all.entries.push(entry);
    }
    return all;
  }

  private asKey(node: TreeNode): ScalarNode {
    if (node.kind === 'scalar') return node;
    const key = {
      ...this.scalarAt(node.start, node.end, this.source.text.slice(node.start, node.end), true),
      structure: node,
    };
    this.structuredKeys.push(key);
    return key;
  }

  /** A map's own keys win over merged ones, and an earlier merged map over a later one. */
  private merged(written: MapEntry[]): MapEntry[] {
    if (written.length < 2 && !written.some(isMergeKey)) return written;
    const own = new Map<string, MapEntry>();
    const inherited = new Map<string, MapEntry>();
    for (const entry of written) {
      if (!isMergeKey(entry)) {
        const first = own.get(entry.key.text);
        if (first && this.source.role === 'template') this.reportDuplicate(entry, first.key);
        else own.set(entry.key.text, entry);
        continue;
      }
      for (const other of entry.value.kind === 'list' ? entry.value.items : [entry.value]) {
        if (other.kind !== 'map') throw this.refuse(entry.key.start, 'yaml-syntax', "'<<' can only merge maps.");
        for (const merged of other.entries) if (!inherited.has(merged.key.text)) inherited.set(merged.key.text, merged);
      }
    }
    return [...(inherited.size > 0 ? new Map([...inherited, ...own]) : own).values()];
  }

  private reportDuplicate({ key, value }: MapEntry, first: ScalarNode): void {
    // The value is dropped, so no type will say whether it is a secret.
    hideInExcerpts(value);
    const hint = `It is first written on line ${locate(first).line}. Rename or remove one of them.`;
    this.diagnostics.push(at(key, error('duplicate-key', `Duplicate key '${key.text}'.`, hint)));
  }
}

function isMergeKey({ key }: MapEntry): boolean {
  return key.text === '<<' && !key.quoted;
}
