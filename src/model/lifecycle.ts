import type { OnEdit, Operation, Spec } from './topology.js';

export const CREATE = 'Standard.create';
export const CONFIGURE = 'Standard.configure';
export const START = 'Standard.start';
export const STOP = 'Standard.stop';
export const DELETE = 'Standard.delete';

export const PRE_CONFIGURE_SOURCE = 'Configure.pre_configure_source';
export const PRE_CONFIGURE_TARGET = 'Configure.pre_configure_target';
export const POST_CONFIGURE_SOURCE = 'Configure.post_configure_source';
export const POST_CONFIGURE_TARGET = 'Configure.post_configure_target';
export const ADD_TARGET = 'Configure.add_target';
export const ADD_SOURCE = 'Configure.add_source';
export const TARGET_CHANGED = 'Configure.target_changed';

export const REMOVE_SOURCE = 'Configure.remove_source';

export const UNBIND = ['Configure.remove_target', REMOVE_SOURCE];

/** The operations of a relationship that run on its target's machine by default. */
export const ON_TARGET = [PRE_CONFIGURE_TARGET, POST_CONFIGURE_TARGET, ADD_SOURCE, REMOVE_SOURCE];

/** The node on whose machine an operation runs, unless `Topology.operationOwners` says otherwise. */
export function defaultOwnerOf(spec: Spec, name: string): string {
  return spec.kind === 'node' ? spec.id : ON_TARGET.includes(name) ? spec.target : spec.source;
}

export const operationKey = (id: string, name: string): string => `${id}\0${name}`;

/** The operations that bring an instance up. Only edits to these are changes. */
export const BRING_UP: Readonly<Record<Spec['kind'], readonly string[]>> = {
  node: [CREATE, CONFIGURE, START],
  relationship: [
    PRE_CONFIGURE_SOURCE,
    PRE_CONFIGURE_TARGET,
    POST_CONFIGURE_SOURCE,
    POST_CONFIGURE_TARGET,
    ADD_TARGET,
    ADD_SOURCE,
  ],
};

/** What an edit to the files of one of the bring-up operations does. */
export function onEditOf(spec: Spec, name: string): OnEdit {
  const operation = operationOf(spec, name);
  const isInProject = (operation ? [operation] : spec.operations).some(({ project }) => project);
  return (spec.kind === 'node' ? spec.steering.onEdit : undefined) ?? (isInProject ? 'rerun' : 'change');
}

export function operationOf(spec: Spec, name: string | undefined): Operation | undefined {
  return spec.operations.find((operation) => operation.name === name);
}

/** `spec`, with the files that these operations have in `source`. */
export function withOperationFiles<Of extends Spec>(spec: Of, source: Spec, names: readonly string[]): Of {
  const taken = names.flatMap((name) => {
    const [own, other] = [operationOf(spec, name), operationOf(source, name)];
    if (!own || !other) return other ?? [];
    const { language, primary, dependencies, project } = other;
    return { ...own, language, primary, dependencies, project };
  });
  return names.length === 0
    ? spec
    : { ...spec, operations: [...spec.operations.filter(({ name }) => !names.includes(name)), ...taken] };
}
