import type { Operation, Spec } from './topology.js';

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

export function operationOf(spec: Spec, name: string | undefined): Operation | undefined {
  return spec.operations.find((operation) => operation.name === name);
}
