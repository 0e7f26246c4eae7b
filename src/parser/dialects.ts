import { OperaError, error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import type { Dialect, Name } from '../syntax/definitions.js';
import { at, isNull, type TreeNode } from '../syntax/tree.js';
import { validate } from './generated/grammar.js';
import type { Grammar } from './grammar.js';
import { keyOf, nameOf, reportIgnored } from './nodes.js';

const VERSION_KEY = 'tosca_definitions_version';

const DIALECTS = new Map<string, Dialect>([
  ...(['1.3', '1.2', '1.1', '1.0'] as const).flatMap((dialect): [string, Dialect][] => [
    [`tosca_simple_yaml_${dialect.replace('.', '_')}`, dialect],
    [`http://docs.oasis-open.org/tosca/ns/simple/yaml/${dialect}`, dialect],
  ]),
  ['tosca_simple_yaml_1_0_0', '1.0'],
  ['tosca_2_0', '2.0'],
]);

/** What a dialect's own key becomes in TOSCA 1.3: another key, or nothing, with or without a warning. */
type Respelling = { readonly key: string } | 'dropped' | 'unsupported';

const OLDER_KEYS = new Map<string, Respelling>([
  ['event_type', { key: 'event' }],
  ['targets', { key: 'members' }],
  ['tosca_default_namespace', { key: 'namespace' }],
  ['template_name', 'dropped'],
  ['template_author', 'dropped'],
  ['template_version', 'dropped'],
  ['workflows', 'unsupported'],
]);

const DRAFT_KEYS = new Map<string, Respelling>([
  ['url', { key: 'file' }],
  ['profile', { key: 'file' }],
  ['namespace', { key: 'namespace_prefix' }],
  ['count', { key: 'occurrences' }],
  ['count_range', { key: 'occurrences' }],
  ['valid_source_node_types', { key: 'valid_source_types' }],
  ['valid_capability_types', { key: 'valid_target_types' }],
  ['valid_target_node_types', 'dropped'],
  ['valid_relationship_types', 'dropped'],
  ['allocation', 'unsupported'],
  ['directives', 'unsupported'],
  ['optional', 'unsupported'],
  ['mapping', 'unsupported'],
]);

/** The grammar of TOSCA 1.3, into which the keys of an older version or of the draft are respelt. */
export function tosca1Grammar(dialect: Dialect, report: (problem: Diagnostic) => void): Grammar {
  const respellings = dialect === '1.3' ? undefined : dialect === '2.0-draft' ? DRAFT_KEYS : OLDER_KEYS;
  return {
    validate,
    respell(key, isOpen) {
      const respelt = respellings?.get(key.text);
      if (respelt === 'unsupported') reportIgnored({ report }, key, `'${key.text}'`);
      if (typeof respelt === 'string') return 'dropped';
      if (respelt && isOpen(respelt.key)) return respelt;
      // The draft also has these keys in places where TOSCA 1.3 has nothing like them.
      return respelt && ['profile', 'valid_source_node_types'].includes(key.text) ? 'dropped' : undefined;
    },
  };
}

/** Throws if the file is not worth reading on. A misspelt version is reported and guessed. Both the draft and the final standard are `2.0` here. */
export function readDialect(
  tree: TreeNode,
  report: (problem: Diagnostic) => void,
): { dialect: Dialect; version: Name } {
  const entries = tree.kind === 'map' ? tree.entries : [];
  const entry =
    entries.find(({ key }) => key.text === VERSION_KEY) ?? entries.find(({ key }) => suggest(key.text, [VERSION_KEY]));
  if (!entry) {
    const message = `${tree.source.name} ${isNull(tree) ? 'is empty' : `has no '${VERSION_KEY}'`}.`;
    // It is not quoted, as it may be an inputs file that was given by mistake.
    const location = { file: tree.source.name, line: 1, column: 1 };
    const hint = `A TOSCA file starts with '${VERSION_KEY}: tosca_simple_yaml_1_3'.`;
    throw new OperaError([{ ...error('not-tosca', message, hint), location }]);
  }
  const version = nameOf(entry.value);
  const dialect = DIALECTS.get(version?.text ?? '');
  const likely = keyOf(tree, 'service_template') ? '2.0' : '1.3';
  if (!dialect) {
    const hint = suggest(version?.text ?? '', DIALECTS.keys()) ?? 'Use tosca_simple_yaml_1_3 or tosca_2_0.';
    report(at(entry.value, error('unsupported-version', `Unknown TOSCA version '${version?.text ?? ''}'.`, hint)));
  }
  return { dialect: dialect ?? likely, version: version ?? entry.key };
}
