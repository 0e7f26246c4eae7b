import { Composer, Lexer, Parser, isCollection, isScalar, type CST, type Document, type YAMLError } from 'yaml';
import { attempt } from '../diagnostics/attempt.js';
import { Budget } from '../diagnostics/budget.js';
import { OperaError, error, refusal, type Diagnostic } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import type { SourceText } from '../syntax/source-text.js';
import { at, type ScalarNode, type TreeNode } from '../syntax/tree.js';
import { forgivingLexer } from './forgiving-lexer.js';
import { maskLikelySecretLines } from './likely-secrets.js';
import { TreeBuilder } from './tree-builder.js';

/** Scalars are typed and keys are compared by the tree builder: the package's own key check is quadratic. */
const OPTIONS = { schema: 'failsafe', uniqueKeys: false, merge: false, keepSourceTokens: true } as const;
const LEXEMES_PER_BATCH = 4_000;
const MOST_LEXEMES_OF_ITEM = 100;
/** Later syntax errors mostly follow from the first. */
const SYNTAX_ERRORS_SHOWN = 5;

type OpenCollection = CST.BlockMap | CST.BlockSequence | CST.FlowCollection;

interface Parsed {
  readonly tree: TreeNode;
  readonly diagnostics: Diagnostic[];
  /** The keys that are lists or maps. */
  readonly structuredKeys: readonly ScalarNode[];
}

/** Reads one YAML or JSON document; an empty one is a null. Throws an `OperaError` if there is no usable tree. */
export function parseYaml(source: SourceText, budget = new Budget(), lexemesPerBatch = LEXEMES_PER_BATCH): Parsed {
  const parsed = parseYamlWithAnyKeys(source, budget, lexemesPerBatch);
  refuseStructuredKeys(parsed);
  return parsed;
}

export function refuseStructuredKeys({ structuredKeys: [key] }: Parsed): void {
  if (!key) return;
  const problem = error('yaml-syntax', 'A key cannot be a list or map.', "Quote text that starts with '{{'.");
  throw new OperaError([at({ ...key, end: key.start }, problem)]);
}

/** Like `parseYaml`, but a key may be a list or map. */
export function parseYamlWithAnyKeys(source: SourceText, budget: Budget, lexemesPerBatch = LEXEMES_PER_BATCH): Parsed {
  if (!budget.admit(countMarks(source.text))) {
    const message = `With ${source.name}, there are more than the limit of ${LIMITS.writtenValues} lines, items and keys.`;
    throw refusal('too-many-values', message);
  }
  const parse = (lexer: Lexer): Parsed => parseWith(lexer, source, new TreeBuilder(source, budget), lexemesPerBatch);
  const strict = attempt(() => parse(new Lexer()));
  if (strict.ok) return strict.value;
  if (strict.diagnostics[0]?.code === 'yaml-syntax') {
    const forgiving = attempt(() => parse(forgivingLexer()));
    if (forgiving.ok) return forgiving.value;
  }
  maskLikelySecretLines(source);
  // The first error is the one to show: only indentation tells where a bracket or quote was left open.
  throw new OperaError(strict.diagnostics);
}

function parseWith(lexer: Lexer, source: SourceText, builder: TreeBuilder, lexemesPerBatch: number): Parsed {
  let tree: TreeNode | undefined;
  for (const document of new Composer(OPTIONS).compose(tokens(lexer, source, builder, lexemesPerBatch), true)) {
    checkSyntax(source, document);
    const { contents } = document;
    if (contents === null || (isScalar(contents) && contents.range[0] === contents.range[1])) continue;
    if (tree) throw builder.refuse(document.range[0], 'yaml-syntax', 'A file may hold only one YAML document.');
    tree = builder.build(contents);
  }
  return {
    tree: tree ?? builder.build(null),
    diagnostics: builder.diagnostics,
    structuredKeys: builder.structuredKeys,
  };
}

/** Foretells a file of too many values in milliseconds, where parsing up to the limit would take seconds. */
function countMarks(text: string): number {
  let count = 0;
  for (const mark of ['\n', ',', ': ', '- ', '[', '{']) {
    for (let offset = text.indexOf(mark); offset >= 0; offset = text.indexOf(mark, offset + 1)) count++;
  }
  return count;
}

function* tokens(
  lexer: Lexer,
  source: SourceText,
  builder: TreeBuilder,
  lexemesPerBatch: number,
): Generator<CST.Token> {
  const parser = new Parser();
  let lexemes = 0;
  let strays = 0;
  const isStuck = stuckDetector(parser);
  for (const lexeme of lexer.lex(source.text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error' && ++strays >= SYNTAX_ERRORS_SHOWN) return yield* parser.end();
    }
    // Besides collections, the stack holds the document and at most one scalar.
    if (parser.stack.length > LIMITS.nestingDepth + 2) throw builder.tooDeep(parser.offset);
    if (isStuck(lexeme)) {
      for (const document of new Composer(OPTIONS).compose(parser.end())) checkSyntax(source, document);
      throw builder.refuse(parser.offset, 'yaml-syntax', 'Invalid YAML: the text before this is not one value.');
    }
    if (++lexemes % lexemesPerBatch !== 0) continue;
    for (const open of parser.stack) {
      if (!('items' in open)) continue;
      convertFinishedItems(open, source, builder);
      // An anchor on the current key has to be known before anything under that key is converted.
      const [current] = open.items;
      if (current?.key && current.start.some((token) => token.type === 'anchor')) break;
    }
  }
  yield* parser.end();
}

/**
 * In sound YAML, an item has a handful of lexemes of its own. In broken text any number may pile up on one item, where
 * no batch takes them away, and each becomes an error.
 */
function stuckDetector(parser: Parser): (lexeme: string) => boolean {
  let current: unknown;
  let count = 0;
  return (lexeme) => {
    if (lexeme.startsWith('#') || lexeme.trim() === '') return false;
    const innermost = parser.stack.findLast((token): token is OpenCollection => 'items' in token);
    const item = innermost?.items.at(-1) ?? innermost;
    count = item === current ? count + 1 : 0;
    current = item;
    return count > MOST_LEXEMES_OF_ITEM;
  };
}

/**
 * The package's tokens and nodes take some hundred times the size of their text. Taking finished items
 * out of each open collection, outermost first, keeps only a batch of them alive and anchors in order.
 */
function convertFinishedItems(open: OpenCollection, source: SourceText, builder: TreeBuilder): void {
  const finished = open.items.length - 1;
  if (finished < 1) return;
  const nextStart = open.items[finished]!.start;
  const part = { ...open } as OpenCollection;
  if (part.type === 'flow-collection') {
    const comma = nextStart.findIndex((token) => token.type === 'comma');
    if (comma < 0) return;
    const [end] = nextStart.splice(comma, 1);
    const isMap = part.start.source === '{';
    part.end = [{ ...end!, type: isMap ? 'flow-map-end' : 'flow-seq-end', source: isMap ? '}' : ']' }];
  }
  part.items = open.items.splice(0, finished) as typeof part.items;

  const closer = new Parser();
  closer.stack.push({ type: 'document', offset: part.offset, start: [] }, part);
  for (const document of new Composer(OPTIONS).compose(closer.end())) {
    checkSyntax(source, document);
    if (!isCollection(document.contents)) continue;
    builder.begin(open, document.contents);
    open.offset = document.contents.range[1];
  }
}

function checkSyntax(source: SourceText, { errors }: Document.Parsed): void {
  const byLine = new Map<number | undefined, Diagnostic>();
  // The package takes a list or map as a later key of a block map for a fault, although it reads it well.
  const real = errors.filter(({ code, message }) => code !== 'IMPOSSIBLE' || !message.startsWith('Map comment'));
  for (const problem of real.slice(0, SYNTAX_ERRORS_SHOWN)) {
    const diagnostic = at({ source, start: problem.pos[0], end: problem.pos[1] }, describeYamlError(problem, source));
    if (!byLine.has(diagnostic.location?.line)) byLine.set(diagnostic.location?.line, diagnostic);
  }
  if (byLine.size > 0) throw new OperaError([...byLine.values()]);
}

/** Text that was pasted from elsewhere, for which the parser's own message does not name the cause. */
const PASTED: readonly (readonly [RegExp, string])[] = [
  [/^```/m, 'Remove the Markdown fence (```).'],
  [/(?:^|[:-])\u00a0/m, 'The file has a non-breaking space where YAML needs an ordinary one.'],
  [/^[ \t]*\/\//m, "Start comments with '#', not '//'."],
];

export function pasteHint({ text }: SourceText): string | undefined {
  return PASTED.find(([pattern]) => pattern.test(text))?.[1];
}

export function describeYamlError({ code, message }: YAMLError, source: SourceText): Diagnostic {
  // Some messages end by quoting the text, which may be a secret.
  const cause = code === 'BAD_DQ_ESCAPE' ? 'Invalid escape sequence' : message.replace(/(?<=\w): .*/s, '');
  const hint = code === 'BLOCK_AS_IMPLICIT_KEY' ? "Check the indentation, and quote text that holds ': '." : undefined;
  return error('yaml-syntax', `Invalid YAML: ${cause}.`, hint ?? pasteHint(source));
}
