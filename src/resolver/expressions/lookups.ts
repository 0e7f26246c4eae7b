import { literal } from '../../model/expression.js';
import { cached } from '../../support/cached.js';
import type { Name } from '../../syntax/definitions.js';
import type { TreeNode } from '../../syntax/tree.js';
import { ANY } from '../../values/schema.js';
import { list, string } from '../../values/value.js';
import type { Bound, InstanceOrLink, NodeEntity, Site, TopologyScope } from '../context.js';
import { fileOf } from '../file-refs.js';
import { isA } from '../types/hierarchy.js';
import { findOperation, operationNames } from '../types/interfaces.js';
import { STRING } from '../types/primitives.js';
import { UNBOUND, authored } from './results.js';
import { searchIn } from './subjects.js';

/** `get_artifact` gives the file's name in the operation's working folder. */
export function getArtifact(
  names: readonly Name[],
  location: TreeNode | undefined,
  site: Site,
  scope: TopologyScope,
): Bound {
  const [subject, name] = names as [Name, Name];
  const { context } = site;
  if (location && (location.kind !== 'scalar' || location.text !== 'LOCAL_FILE')) {
    context.report.ignored(
      location,
      "The location is not used: get_artifact gives the file's name.",
      'Use deploy_path.',
    );
  }
  const find = (instanceOrLink: InstanceOrLink): Bound | undefined => artifactName(instanceOrLink, name, site);
  return searchIn(
    subject,
    {
      find,
      missing: (entities) => {
        const candidates = entities.flatMap((entity) => [...((entity as Partial<NodeEntity>).artifacts?.keys() ?? [])]);
        const message = `${entities[0]!.label} has no artifact '${name.text}'.`;
        context.report.errorUnlessLenient(
          name,
          'unknown-artifact',
          message,
          context.report.suggest(name.text, candidates),
        );
      },
    },
    site,
    scope,
  );
}

/** Unset if it has no such artifact. */
export function artifactName(owner: InstanceOrLink, name: Name, site: Site): Bound | undefined {
  const artifact = owner.kind === 'node' && owner.entity.artifacts.get(name.text);
  if (!artifact) return undefined;
  const file = fileOf(artifact.file, true, site.context);
  site.onArtifact?.(artifact, owner);
  return file ? { expression: literal(authored(string(file.name))), schema: STRING } : UNBOUND;
}

/** The hidden attribute that keeps one result of an operation. */
export function outputAttribute(operation: string, output: string): string {
  return `${operation}.${output}`;
}

export function getOperationOutput(names: readonly Name[], site: Site, scope: TopologyScope): Bound {
  const [subject, interfaceName, operationName, output] = names as [Name, Name, Name, Name];
  const { report, bindingCache } = site.context;
  const reference = `${interfaceName.text}.${operationName.text}`;
  const find = (instanceOrLink: InstanceOrLink): Bound | undefined => {
    const operation = findOperation(instanceOrLink.entity.interfaces, reference);
    if (!operation) return undefined;
    if (!operation.shape.implementation?.primary) {
      const message = `${instanceOrLink.entity.label} does not implement ${reference}, so '${output.text}' never has a value.`;
      report.warn(operationName, 'not-implemented', message);
    }
    const outputs = cached(bindingCache.operationOutputs, instanceOrLink, () => new Map());
    cached(outputs, operation.name, () => new Set()).add(output.text);
    bindingCache.used.add(instanceOrLink.kind === 'node' ? instanceOrLink : instanceOrLink.source);
    const name = outputAttribute(operation.name, output.text);
    return { expression: { kind: 'attribute', instance: instanceOrLink.id, name }, schema: ANY };
  };
  return searchIn(
    subject,
    {
      find,
      missing: ([entity]) =>
        report.unknown(
          { ...operationName, text: reference },
          'operation',
          operationNames(entity!.interfaces),
          entity!.label,
        ),
    },
    site,
    scope,
  );
}

export function getNodesOfType(name: Name, { context }: Site, scope: TopologyScope): Bound {
  const type = context.types.hierarchy.require('node', name);
  const nodes = [...scope.nodes.values()].filter((node) => type && !node.selects && isA(node.type, type));
  const ids = nodes.flatMap(({ instances }) => instances.map(({ id }) => authored(string(id))));
  return { expression: literal(list(ids)), schema: ANY };
}
