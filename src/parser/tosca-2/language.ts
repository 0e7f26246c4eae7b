import { error } from '../../diagnostics/diagnostic.js';
import { at, child } from '../../syntax/tree.js';
import { nameAt, shortOr, type Language } from '../nodes.js';
import { checkFile } from './file.js';
import { readFunctions } from './parameters.js';
import { readService } from './service.js';
import { readTypeSections } from './types.js';

export const TOSCA_2: Language = {
  check: (tree, { report }) => checkFile(tree, report),
  readImport(item, { report }) {
    const [url, profile, repository] = [shortOr(item, 'url'), nameAt(item, 'profile'), nameAt(item, 'repository')];
    if (item.kind === 'map' && !child(item, 'url') === !child(item, 'profile')) {
      report(at(item, error('grammar', "An import needs either 'url' or 'profile'.")));
    } else if (profile && repository) {
      report(at(repository, error('grammar', "A profile is found by its name, so only 'url' takes a repository.")));
    }
    const name = profile ?? url;
    return name && { kind: profile ? 'profile' : 'file', name, repository, prefix: nameAt(item, 'namespace') };
  },
  readContent: (context, tree) => ({
    types: readTypeSections(context, tree),
    functions: readFunctions(context, tree),
    topology: readService(context, tree),
  }),
};
