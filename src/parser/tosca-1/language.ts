import { isSimpleProfile } from '../../syntax/namespaces.js';
import { tosca1Grammar } from '../dialects.js';
import { checkGrammar } from '../grammar.js';
import { NONE, entriesOf, nameAt, shortOr, type Language } from '../nodes.js';
import { readTopology } from './topology.js';
import { readTypes } from './types.js';

export const TOSCA_1: Language = {
  check: (tree, { dialect, report }) => checkGrammar(tree, tosca1Grammar(dialect, report), report),
  readImport(item) {
    // TOSCA 1.0 puts each import under a name.
    const body = shortOr(item, 'file') ? item : entriesOf(item)[0]?.value;
    const name = shortOr(item, 'file') ?? (entriesOf(item).length === 1 ? shortOr(body, 'file') : undefined);
    return (
      name && {
        kind: isSimpleProfile(name.text) ? 'profile' : 'file',
        name,
        repository: nameAt(body, 'repository'),
        prefix: nameAt(body, 'namespace_prefix'),
        namespaceUri: nameAt(body, 'namespace_uri')?.text,
      }
    );
  },
  readContent: (context, tree) => ({
    types: readTypes(context, tree),
    functions: NONE,
    topology: readTopology(context, tree),
  }),
};
