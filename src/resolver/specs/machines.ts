import { memoizeDeep } from '../../graph/memo.js';
import { ON_TARGET, operationKey } from '../../model/lifecycle.js';
import type { Name } from '../../syntax/definitions.js';
import type { Context, Instance, InstanceOrLink } from '../context.js';
import { assignedNode, readableDeclaration } from '../expressions/slots.js';
import { hostOf } from '../instances/ends.js';

export function isMachine({ entity }: Instance): boolean {
  return (
    entity.type?.role === 'machine' &&
    readableDeclaration(entity, 'attribute', { name: 'public_address' }) !== undefined
  );
}

/** The node that an operation runs for, unless it has an `operation_host`. */
export function usualOwnerOf(instanceOrLink: InstanceOrLink, operation: string): Instance {
  if (instanceOrLink.kind === 'node') return instanceOrLink;
  return ON_TARGET.includes(operation) ? instanceOrLink.target : instanceOrLink.source;
}

function ownerNamed(keyword: string, instanceOrLink: InstanceOrLink): Instance | undefined {
  if (instanceOrLink.kind === 'node') return ['SELF', 'HOST'].includes(keyword) ? instanceOrLink : undefined;
  return keyword === 'SOURCE' ? instanceOrLink.source : keyword === 'TARGET' ? instanceOrLink.target : undefined;
}

/** Decides on which Compute instance an operation runs. None means localhost. */
export class Machines {
  /** The nearest Compute down an instance's chain of hosts. */
  readonly below: (instance: Instance) => Instance | undefined;
  /** See `Topology.operationOwners`. */
  readonly owners = new Map<string, string | undefined>();

  constructor(private readonly context: Context) {
    this.below = memoizeDeep<Instance, Instance | undefined>(
      ({ id }) => id,
      (instance) => [hostOf(instance) ?? []].flat(),
      (instance) => this.at(hostOf(instance)),
    );
  }

  forOperation(
    instanceOrLink: InstanceOrLink,
    operation: string,
    operationHost: Name | undefined,
  ): Instance | undefined {
    const key = operationKey(instanceOrLink.id, operation);
    if (operationHost) {
      this.owners.set(key, ownerNamed(operationHost.text, instanceOrLink)?.id);
      return this.named(operationHost, instanceOrLink);
    }
    const node = usualOwnerOf(instanceOrLink, operation);
    const machine = this.below(node);
    if (node.entity.scope.document.dialect !== '2.0-draft') return machine;
    this.owners.set(key, undefined);
    if (!machine) return undefined;
    const address = assignedNode(machine.entity, 'attribute', { name: 'public_address' });
    if (address && (address.kind !== 'scalar' || address.text !== 'localhost')) {
      const message = `As in xOpera, operations of a tosca_2_0 template run on localhost, not on ${machine.entity.label}.`;
      this.context.report.ignored(address, message, 'Use tosca_simple_yaml_1_3 to run them on their hosts.');
    }
    return undefined;
  }

  /** The machine that an `operation_host` names. */
  named(keyword: Name, instanceOrLink: InstanceOrLink): Instance | undefined {
    const choices: Record<string, () => Instance | undefined> =
      instanceOrLink.kind === 'node'
        ? { SELF: () => this.at(instanceOrLink), HOST: () => this.below(instanceOrLink) ?? this.at(instanceOrLink) }
        : { SOURCE: () => this.at(instanceOrLink.source), TARGET: () => this.at(instanceOrLink.target) };
    if (Object.hasOwn(choices, keyword.text)) return choices[keyword.text]!();
    if (keyword.text === 'ORCHESTRATOR') return undefined;
    const allowed = [...Object.keys(choices), 'ORCHESTRATOR'].join(', ');
    const message = `The operation_host of a ${instanceOrLink.kind} is one of ${allowed}, not '${keyword.text}'.`;
    this.context.report.errorUnlessLenient(keyword, 'bad-keyword', message);
    return undefined;
  }

  private at(instance: Instance | undefined): Instance | undefined {
    return !instance || isMachine(instance) ? instance : this.below(instance);
  }
}
