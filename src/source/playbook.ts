import { Composer, Parser, isAlias, isCollection, isNode, isPair, visit, type Document } from 'yaml';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { SourceText } from '../syntax/source-text.js';
import { at } from '../syntax/tree.js';
import { maskLikelySecretLines } from './likely-secrets.js';
import { describeYamlError } from './yaml.js';

const KNOWN_TAG = /^(!(unsafe|vault|vault-encrypted)?$|tag:yaml\.org,2002:)/;

type Fault = readonly [offset: number, problem: Diagnostic];

/** The first thing in a playbook that Ansible's YAML reader may refuse. It may yet accept it. */
export function suspectPlaybook(name: string, content: Uint8Array): Diagnostic | undefined {
  const source = new SourceText(name, new TextDecoder().decode(content).replace(/\r\n?/g, '\n'), 'template');
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  const [document, second] = composer.compose(new Parser().parse(source.text));
  const fault =
    (document && firstFault(document, source)) ??
    (second && faultAt(second.range[0], 'A playbook may hold only one YAML document.')) ??
    tabIn(source.text);
  if (!fault) return undefined;
  maskLikelySecretLines(source);
  return at({ source, start: fault[0], end: fault[0] + 1 }, fault[1]);
}

const faultAt = (offset: number, message: string, hint?: string): Fault => [
  offset,
  error('yaml-syntax', message, hint),
];

function firstFault(document: Document.Parsed, source: SourceText): Fault | undefined {
  const [problem] = document.errors;
  if (problem) return [problem.pos[0], describeYamlError(problem, source)];
  let fault: Fault | undefined;
  visit(document, (_, node) => {
    fault = faultOf(node, document);
    return fault ? visit.BREAK : undefined;
  });
  return fault;
}

function faultOf(node: unknown, document: Document.Parsed): Fault | undefined {
  if (isPair(node) && isCollection(node.key))
    return faultAt(node.key.range?.[0] ?? 0, 'A key may not be a list or map.', "Quote a value that starts with '{{'.");
  if (!isNode(node)) return undefined;
  const offset = node.range?.[0] ?? 0;
  if (isAlias(node) && !node.resolve(document))
    return faultAt(offset, 'This alias names no anchor.', "Quote a value that starts with '*'.");
  if (node.tag !== undefined && !KNOWN_TAG.test(node.tag))
    return faultAt(offset, 'Ansible does not know this tag.', "Quote a value that starts with '!'.");
  return undefined;
}

/** YAML allows a tab after a dash and on a blank line, where Ansible's reader does not. */
function tabIn(text: string): Fault | undefined {
  const found = /^ *(?:- *)?\t(?<=-\s+|^ *\t(?=\s*$))/m.exec(text);
  return found ? faultAt(found.index, 'A tab may not stand here.', 'Use spaces.') : undefined;
}
