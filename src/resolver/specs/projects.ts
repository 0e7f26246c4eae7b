import { posix } from 'node:path';
import { inventoryName } from '../../model/project.js';
import type { FileRef } from '../../model/sources.js';
import type { Field, Operation, Spec } from '../../model/topology.js';
import { children, type Value } from '../../values/value.js';
import type { Context, Instance, InstanceOrLink } from '../context.js';
import { isMachine, usualOwnerOf } from './machines.js';

/** Ansible makes these groups itself. */
const IMPLICIT_GROUPS = ['all', 'ungrouped'];

/** Adds what Ansible projects need of an instance: its place in the inventory, and what each playbook uses. */
export function withProjects<Kind extends Spec>(spec: Kind, subject: InstanceOrLink, context: Context): Kind {
  if (!context.definitions.files.hasProjects) return spec;
  const operations = spec.operations.map((operation) => inProject(operation, spec, subject, context));
  if (subject.kind !== 'node') return { ...spec, operations };
  return { ...spec, operations, inventory: { isHost: isMachine(subject), groups: groupsOf(subject) } };
}

function inProject(operation: Operation, spec: Spec, subject: InstanceOrLink, context: Context): Operation {
  const { definitions, instances, report } = context;
  const project = operation.language === 'ansible' ? definitions.files.projectOf(operation.primary) : undefined;
  if (!project) return operation;
  const playbook = project.pathOf(operation.primary.path)!;
  if (!project.has(playbook)) {
    const message = `${operation.primary.path} is left out of its Ansible project, so ${operation.name} cannot run it.`;
    report.error(subject.entity.name, 'missing-file', message, 'Take it out of .operaignore.');
    return operation;
  }
  const pathOf = (file: FileRef): string[] => {
    const path = definitions.files.projectOf(file) === project ? project.pathOf(file.path) : undefined;
    return path !== undefined && project.has(path) ? [path] : [];
  };
  const given = [...operation.inputs, ...spec.properties]
    .flatMap(pathsIn)
    .flatMap((path) => [posix.normalize(path), posix.join(posix.dirname(playbook), path)])
    .filter((path) => project.has(path));
  const named = [...new Set([...operation.dependencies.flatMap(pathOf), ...given])];

  const machine = operation.host === undefined ? undefined : instances.get(operation.host);
  const owner = usualOwnerOf(subject, operation.name);
  const groups = [...new Set([...(machine ? groupsOf(machine) : []), ...toscaGroupsOf(owner)])];
  const use = project.use(playbook, { name: inventoryName(operation.host ?? 'localhost'), groups }, named);
  for (const warning of use.warnings) report.add(undefined, warning);
  const others = operation.dependencies.filter((file) => pathOf(file).length === 0);
  return { ...operation, dependencies: others, project: use.project };
}

/** The texts of a field that may be paths. */
function pathsIn({ expression }: Field): string[] {
  const texts = (value: Value): string[] => (value.kind === 'string' ? [value.text] : children(value).flatMap(texts));
  return expression.kind === 'literal' ? texts(expression.value).filter((text) => /\w\/\w/.test(text)) : [];
}

function groupsOf(instance: Instance): string[] {
  const own = isMachine(instance) ? [inventoryName(instance.entity.name.text)] : [];
  return [...new Set([...own, ...toscaGroupsOf(instance)])].filter((name) => !IMPLICIT_GROUPS.includes(name));
}

/** A group that holds a substituted node holds the nodes inside it. */
function toscaGroupsOf({ entity }: Instance): string[] {
  const { groups, outer } = entity.scope;
  const own = [...groups].filter(([name, { members }]) => members.includes(entity) && !IMPLICIT_GROUPS.includes(name));
  return [...(outer ? toscaGroupsOf(outer) : []), ...own.map(([name]) => inventoryName(name))];
}
