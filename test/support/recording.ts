/**
 * Types whose operations only write `operation:id` to the project's journal. Marker files steer them: see
 * `Project.failAt` and `Project.holdAt`. Each `create` stores a new `serial`, which counts that instance's creations.
 *
 * - `Recorded`: create and delete, as a script. Optional properties `size`, `label` and the immutable `zone`.
 * - `Service`: also configure, start and stop. `Resizable`: updated in place by `Ops.resize`.
 * - `Played`: create and delete, through Ansible.
 * - `Link`, for the requirement `uses`: records add_target and remove_target as `bind:a>b` and `unbind:a>b`.
 */
export const RECORDING_FILES = {
  'types.yaml': `tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Recorded:
    derived_from: tosca.nodes.Root
    properties:
      size: { type: integer, required: false }
      label: { type: string, required: false }
      zone: { type: string, required: false, metadata: { immutable: true } }
    attributes:
      serial: { type: integer }
    requirements:
      - uses: { capability: tosca.capabilities.Node, relationship: Link, occurrences: [0, UNBOUNDED] }
    interfaces:
      Standard:
        inputs:
          id: { type: string, value: { get_attribute: [SELF, tosca_id] } }
        operations:
          create: ${operation('create')}
          delete: ${operation('delete')}
  Service:
    derived_from: Recorded
    interfaces:
      Standard:
        operations:
          configure: ${operation('configure')}
          start: ${operation('start')}
          stop: ${operation('stop')}
  Resizable:
    derived_from: Recorded
    metadata: { opera.update: Ops.resize }
    interfaces:
      Ops:
        type: tosca.interfaces.Root
        inputs:
          id: { type: string, value: { get_attribute: [SELF, tosca_id] } }
        operations:
          resize: ${operation('resize')}
  Played:
    derived_from: Recorded
    interfaces:
      Standard:
        operations:
          create: ${operation('create', 'record.yaml')}
          delete: ${operation('delete', 'record.yaml')}
relationship_types:
  Link:
    derived_from: tosca.relationships.DependsOn
    interfaces:
      Configure:
        inputs:
          id:
            type: string
            value: { concat: [{ get_attribute: [SOURCE, tosca_id] }, '>', { get_attribute: [TARGET, tosca_id] }] }
        operations:
          add_target: ${operation('bind')}
          remove_target: ${operation('unbind')}
`,

  'record.sh': `set -eu
step="$op:$id"
marker="$PROJECT_DIR/markers/\${step//\\//_}"
if [ -e "$marker.hold" ]; then
  echo $$ >"$marker.pid" && mv "$marker.pid" "$marker.held"
  while [ -e "$marker.hold" ]; do sleep 0.05; done
fi
if [ -e "$marker.fail" ]; then
  echo "$step was told to fail" >&2
  exit 1
fi
echo "$step" >>"$PROJECT_DIR/journal"
if [ "$op" = create ]; then
  echo >>"$marker.count"
  echo "serial=$(($(wc -l <"$marker.count")))" >>"$OPERA_OUTPUTS"
fi
`,

  'record.yaml': `- hosts: all
  gather_facts: false
  tasks:
    - name: Record the operation
      ansible.builtin.shell: OPERA_OUTPUTS=/dev/stdout bash "$PROJECT_DIR/record.sh" | cut -d= -f2
      environment: { op: '{{ op }}', id: '{{ id }}' }
      register: recorded
      failed_when: recorded.stderr != ''
    - ansible.builtin.set_stats:
        data: { serial: '{{ recorded.stdout }}' }
      when: op == 'create'
`,
};

/** A recording operation for a node or relationship type, in flow style. Its interface must supply the input `id`. */
export function operation(name: string, implementation = 'record.sh'): string {
  return `{ implementation: ${implementation}, inputs: { op: { type: string, value: ${name} } } }`;
}
