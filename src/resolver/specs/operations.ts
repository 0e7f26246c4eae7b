import { UNSET } from '../../model/expression.js';
import type { FileRef } from '../../model/sources.js';
import type { Field, Language, Operation, OutputMapping } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import type { ArtifactDefinition, ImplementationFile, Name, OutputDefinition } from '../../syntax/definitions.js';
import { childSchema } from '../../values/schema.js';
import type { Context, Instance, InstanceOrLink, Site } from '../context.js';
import { bindOperationInput } from '../expressions/bind.js';
import { BUILT_IN_ATTRIBUTES, readableDeclaration, readableNames } from '../expressions/slots.js';
import { fileOf } from '../file-refs.js';
import { isA } from '../types/hierarchy.js';
import { LIFECYCLES, type OperationShape } from '../types/interfaces.js';
import type { Declaration } from '../types/schemas.js';
import { checkArtifact } from './artifacts.js';
import type { Machines } from './machines.js';

const NONE: readonly never[] = [];
const LIFECYCLE_NAMES = [...LIFECYCLES.values()];

/** The operations that an instance implements. The inputs of the others are checked too, if a template gives them. */
export function operationsOf(instanceOrLink: InstanceOrLink, machines: Machines, context: Context): Operation[] {
  const operations: Operation[] = [];
  for (const [interfaceName, { inputs: shared, operations: shapes }] of instanceOrLink.entity.interfaces) {
    for (const shape of shapes.values()) {
      if (!shape.implementation?.primary && shape.inputs.size === 0) continue;
      const inputs = shared.size === 0 ? shape.inputs : new Map([...shared, ...shape.inputs]);
      const operation = operationOf(instanceOrLink, interfaceName, shape, [...inputs.values()], machines, context);
      if (operation) operations.push(operation);
    }
  }
  return operations;
}

function operationOf(
  instanceOrLink: InstanceOrLink,
  interfaceName: string,
  { name: operationName, implementation, inputs: own, outputs }: OperationShape,
  declarations: readonly Declaration[],
  machines: Machines,
  context: Context,
): Operation | undefined {
  const name = `${interfaceName}.${operationName.text}`;
  const borrowed = new Set<FileRef | undefined>();
  // The working folder holds the node's own artifacts, and must also get those of others that an input names.
  const onArtifact: Site['onArtifact'] = ({ file }, node) =>
    node !== instanceOrLink && borrowed.add(fileOf(file, true, context));
  const site = { context, scope: instanceOrLink.entity.scope, self: instanceOrLink, onArtifact };
  const inputs = declarations.map((declaration) => inputOf(declaration, name, site));
  if (!implementation?.primary) return undefined;

  // Other operations may get their inputs from the workflow or trigger that calls them.
  for (const input of LIFECYCLE_NAMES.includes(interfaceName) ? declarations : NONE) {
    if (!input.required || input.default) continue;
    const message = `The input '${input.name.text}' of ${name} has no value for ${instanceOrLink.entity.label}.`;
    // An interface's input is often meant for only some of its operations.
    const severity = own.has(input.name.text) ? 'errorUnlessLenient' : 'warn';
    context.report[severity](input.name, 'missing-value', message, "Give it a value, or mark it 'required: false'.");
  }
  const artifactOf = ({ file, inline }: ImplementationFile): ArtifactDefinition | undefined => {
    const artifact =
      inline ??
      (instanceOrLink.kind === 'node' ? instanceOrLink : instanceOrLink.source).entity.artifacts.get(file.name.text);
    if (inline) checkArtifact(inline, site);
    return artifact;
  };
  const fileFor = (each: ImplementationFile): FileRef | undefined =>
    fileOf((artifactOf(each) ?? each).file, true, context);
  const primary = fileFor(implementation.primary);
  const dependencies = [...implementation.dependencies.map(fileFor), ...borrowed].filter((file) => file !== undefined);
  const isHidden = (file: FileRef | undefined): boolean =>
    file?.name === 'ansible.cfg' && !context.definitions.files.projectOf(file);
  for (const { file } of implementation.dependencies.filter((each) => isHidden(fileFor(each)))) {
    const message = 'This ansible.cfg has no effect, as a generated one takes its place.';
    context.report.warn(
      file.name,
      'ansible-config',
      message,
      "Name its folder as the template's opera.ansible_project, or the file in ANSIBLE_CONFIG.",
    );
  }
  const mappings = [...outputs.values()].flatMap((output) => outputMappingOf(output, instanceOrLink, context) ?? []);
  const host = machines.forOperation(instanceOrLink, name, implementation.operationHost);
  if (!primary) return undefined;
  return {
    name,
    language: languageOf(primary, artifactOf(implementation.primary)?.type, implementation.primary.file.name, context),
    primary,
    dependencies: dependencies.length > 0 ? dependencies : NONE,
    inputs: inputs.length > 0 ? inputs : NONE,
    outputs: mappings.length > 0 ? mappings : NONE,
    ...(implementation.timeoutSeconds !== undefined && { timeoutSeconds: implementation.timeoutSeconds }),
    ...(host && { host: host.id }),
  };
}

function inputOf(declaration: Declaration, operation: string, site: Site): Field {
  const { name, schema, default: node } = declaration;
  const label = `the input '${name.text}' of ${operation}`;
  const bound = node ? bindOperationInput(node, schema, label, site) : { expression: UNSET, schema };
  const first = cached(site.context.shared.firstInputs, declaration, () => ({ name: name.text, ...bound }));
  return first.expression === bound.expression ? first : { name: name.text, ...bound };
}

function languageOf(file: FileRef, typeName: Name | undefined, reference: Name, { types, report }: Context): Language {
  // xOpera runs every implementation as a playbook, so templates carry wrong types on real playbooks.
  if (/\.ya?ml$/i.test(file.name)) return 'ansible';
  const type = typeName && types.hierarchy.find('artifact', typeName);
  if (isA(type, 'tosca.artifacts.Implementation.Bash')) return 'bash';
  if (isA(type, 'tosca.artifacts.Implementation.Python') || /\.py$/i.test(file.name)) return 'python';
  if (/\.(?:ba)?sh$/i.test(file.name)) return 'bash';
  if (/\.(?!json$)\w+$/i.test(file.name)) {
    report.warn(
      reference,
      'unknown-language',
      `${file.path} is neither Bash nor Python, so it is run as an Ansible playbook.`,
    );
  }
  return 'ansible';
}

/** `[SELF, attribute, …]` or `[SELF, capability, attribute, …]`; a relationship may also name SOURCE or TARGET. */
function outputMappingOf(
  { name, target }: OutputDefinition,
  instanceOrLink: InstanceOrLink,
  { report }: Context,
): OutputMapping | undefined {
  const [keyword, first, second] = target;
  if (!keyword) return undefined;
  const ends: Record<string, InstanceOrLink[]> = { SELF: [instanceOrLink] };
  if (instanceOrLink.kind === 'relationship') {
    const outer: Instance[] = instanceOrLink.choice.use.handedDown ? [instanceOrLink.choice.use.handedDown.from] : [];
    Object.assign(ends, {
      SOURCE: [instanceOrLink.source, ...outer],
      TARGET: [instanceOrLink.target, instanceOrLink.choice.target],
    });
  }
  if (!first || !Object.hasOwn(ends, keyword.text)) {
    const message = `The output '${name.text}' must be mapped to [${Object.keys(ends).join(' or ')}, attribute].`;
    report.error(keyword, 'bad-mapping', message);
    return undefined;
  }
  const slots = [...(second ? [{ name: second.text, capability: first.text }] : []), { name: first.text }];
  for (const { id, entity } of ends[keyword.text]!) {
    const attribute = slots.find((slot) => readableDeclaration(entity, 'attribute', slot));
    if (!attribute || BUILT_IN_ATTRIBUTES.includes(first.text)) continue;
    let { schema } = readableDeclaration(entity, 'attribute', attribute)!;
    const path = target.slice('capability' in attribute ? 3 : 2).map(({ text, core }) => {
      const step = core === 'integer' && schema.type !== 'map' && /^\d+$/.test(text) ? Number(text) : text;
      schema = childSchema(schema, step);
      return step;
    });
    return { output: name.text, instance: id, attribute, path };
  }
  const { entity } = ends[keyword.text]![0]!;
  if (BUILT_IN_ATTRIBUTES.includes(first.text))
    report.error(first, 'bad-mapping', `No operation may set '${first.text}'.`);
  else if (entity.type?.broken === false)
    report.unknown(first, 'attribute', readableNames(entity, 'attribute'), entity.label);
  return undefined;
}
