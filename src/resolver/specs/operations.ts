import { UNSET } from '../../model/expression.js';
import type { FileRef } from '../../model/sources.js';
import type { Field, Language, Operation } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import type { ArtifactDefinition, ImplementationFile, Name } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import type { Context, InstanceOrLink, Site } from '../context.js';
import { bindOperationInput } from '../expressions/bind.js';
import { fileOf } from '../file-refs.js';
import { LIFECYCLES, type OperationShape } from '../types/interfaces.js';
import type { Declaration } from '../types/schemas.js';
import { checkArtifact } from './artifacts.js';
import type { Machines } from './machines.js';
import { outputMappingOf } from './output-mappings.js';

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
  refuseArtifactHost(artifactOf(implementation.primary), name, context);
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

/** The community profiles send a script to another machine by a property of its artifact. It must never run here instead. */
function refuseArtifactHost(
  artifact: ArtifactDefinition | undefined,
  operation: string,
  { types, options, report }: Context,
): void {
  if (!artifact || !isTosca2(artifact.name)) return;
  const declared = types
    .shapeOf(artifact.type && types.hierarchy.find('artifact', artifact.type))
    .properties.get('host');
  const span = artifact.properties.find(({ key }) => key.text === 'host')?.key ?? declared?.default;
  if (!span) return;
  const message = `The artifact of ${operation} names a 'host' to run on, which is not followed.`;
  report[options.purpose === 'deploy' ? 'error' : 'warn'](
    span,
    'not-supported',
    message,
    'Leave it out, and host the node on a Compute.',
  );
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
  const isYaml = /\.ya?ml$/i.test(file.name);
  const role =
    typeName && (!isYaml || isTosca2(typeName)) ? types.hierarchy.find('artifact', typeName)?.role : undefined;
  if (role === 'bash' || role === 'python' || role === 'ansible') return role;
  if (isYaml) return 'ansible';
  if (/\.py$/i.test(file.name)) return 'python';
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
