import type { Action, Activity, Parameter, Workflow, WorkflowStep } from '../../model/workflow.js';
import type { ActivityDefinition, Name, StepDefinition, WorkflowDefinition } from '../../syntax/definitions.js';
import { isTosca2 } from '../../syntax/tree.js';
import { isOpaque, type InstanceOrLink, type Site } from '../context.js';
import { bindPredicate, bindValue, defaultLabel } from '../expressions/bind.js';
import { VALUES_PER_CALL, payForParts } from '../expressions/size.js';
import { allInstances } from '../instances/links.js';
import { distinct, nodesNamed } from '../instances/topology-scopes.js';
import type { CycleMember } from '../report.js';
import { findOperation, operationNames } from '../types/interfaces.js';
import type { Declarations } from '../types/schemas.js';
import { argumentsOf, checkArguments, conditionOf, instancesOrLinksOf, type BehaviourContext } from './activities.js';

const STATES = [
  ...['initial', 'creating', 'created', 'configuring', 'configured', 'starting', 'started'],
  ...['stopping', 'stopped', 'deleting', 'deleted', 'error'],
];

const DELEGATES = ['deploy', 'undeploy'] as const;

/** The inputs of each workflow, by its name. */
export type Signatures = ReadonlyMap<string, Declarations>;

export function signaturesOf({ scope, context }: BehaviourContext): Signatures {
  const definitions = scope.parts.flatMap((part) => part.workflows);
  return new Map(definitions.map(({ name, inputs }) => [name.text, context.types.schemas.declareAll(inputs)]));
}

export function workflowsOf(behaviourContext: BehaviourContext, signatures: Signatures): Workflow[] {
  const { scope, context } = behaviourContext;
  const definitions = new Map(
    distinct(scope, 'workflow', (part) => part.workflows, context).map((each) => [each.name.text, each]),
  );
  const inlined = ({ steps }: WorkflowDefinition): WorkflowDefinition[] =>
    steps.flatMap(({ activities }) =>
      activities.flatMap(({ kind, name }) => (kind === 'inline' && definitions.get(name.text)) || []),
    );
  context.report.cycles('inlined workflows', definitions.values(), inlined, describe);
  return [...definitions.values()].map((definition) => workflowOf(definition, signatures, behaviourContext));
}

function describe({ name }: { readonly name: Name }): CycleMember {
  return { label: `'${name.text}'`, span: name };
}

function workflowOf(
  definition: WorkflowDefinition,
  signatures: Signatures,
  behaviourContext: BehaviourContext,
): Workflow {
  const { scope, context } = behaviourContext;
  const parameters = signatures.get(definition.name.text)!;
  const site = { context, scope, parameters };
  const steps = new Map(definition.steps.map((step) => [step.name.text, step]));
  const successors = ({ onSuccess, onFailure }: StepDefinition): Name[] => [...onSuccess, ...onFailure];
  for (const next of definition.steps.flatMap(successors)) {
    if (!steps.has(next.text))
      context.report.unknown(next, 'step', steps.keys(), `the workflow '${definition.name.text}'`);
  }
  const edges = (step: StepDefinition): StepDefinition[] =>
    successors(step).flatMap(({ text }) => steps.get(text) ?? []);
  context.report.cycles('workflow steps', definition.steps, edges, describe);
  return {
    name: definition.name.text,
    inputs: [...parameters].map(([name, { schema, required, default: node }]): Parameter => {
      const fallback = node && bindValue(node, schema, defaultLabel(name), { context, scope }).expression;
      if (fallback && fallback.kind !== 'literal' && fallback.kind !== 'unset') {
        context.report.error(node, 'bad-value', `${defaultLabel(name)} may read inputs, but no property or attribute.`);
      }
      return { name, schema, required, ...(fallback?.kind === 'literal' && { default: fallback.value }) };
    }),
    preconditions: preconditionsOf(definition, site, behaviourContext),
    steps: definition.steps.map((step) => stepOf(step, signatures, site, behaviourContext)),
  };
}

function preconditionsOf(
  { precondition, preconditions }: WorkflowDefinition,
  site: Site,
  behaviourContext: BehaviourContext,
): Workflow['preconditions'] {
  const { scope, context } = behaviourContext;
  if (precondition) return [{ condition: bindPredicate(precondition.span, site) }];
  return preconditions.flatMap(({ target, targetRelationship, condition }) =>
    instancesOrLinksOf(nodesNamed(target, scope, context), targetRelationship, behaviourContext).flatMap((self) =>
      condition ? { instance: self.id, condition: conditionOf(condition, self, { ...site, self }) } : [],
    ),
  );
}

function stepOf(
  step: StepDefinition,
  signatures: Signatures,
  site: Site,
  behaviourContext: BehaviourContext,
): WorkflowStep {
  const instancesOrLinks = instancesOrLinksOf(
    nodesNamed(step.target, behaviourContext.scope, behaviourContext.context),
    step.targetRelationship,
    behaviourContext,
  );
  checkCalls(step.activities, instancesOrLinks, behaviourContext);
  const actions = instancesOrLinks.flatMap((instanceOrLink): Action[] => {
    const own = { ...site, self: instanceOrLink };
    const machine = step.operationHost && behaviourContext.machines.named(step.operationHost, instanceOrLink);
    const host = step.operationHost && { host: machine ? { machine: machine.id } : {} };
    const activities = step.activities.flatMap((definition) => {
      const activity = activityOf(definition, instanceOrLink, signatures, own);
      return activity?.kind === 'call' ? { ...activity, ...host } : (activity ?? []);
    });
    const condition = step.filter && { condition: conditionOf(step.filter, instanceOrLink, own) };
    // A substituted node has no lifecycle but that of the nodes inside it.
    const delegations = activities.filter(({ kind }) => kind === 'delegate');
    const inner =
      instanceOrLink.kind === 'node' && instanceOrLink.inner && delegations.length > 0
        ? allInstances(instanceOrLink.inner)
        : [];
    return [
      ...inner.map(({ id }) => ({ instance: id, ...condition, activities: delegations })),
      { instance: instanceOrLink.id, ...condition, activities },
    ];
  });
  const texts = (names: readonly Name[]): string[] => names.map(({ text }) => text);
  return { name: step.name.text, actions, onSuccess: texts(step.onSuccess), onFailure: texts(step.onFailure) };
}

/** Each operation that is called must be declared by at least one of the targets. */
export function checkCalls(
  activities: readonly ActivityDefinition[],
  instancesOrLinks: readonly InstanceOrLink[],
  { context }: BehaviourContext,
): void {
  const entities = [...new Set(instancesOrLinks.map(({ entity }) => entity))];
  if (entities.length === 0 || entities.some(isOpaque)) return;
  for (const { name } of activities.filter(({ kind }) => kind === 'call_operation')) {
    if (entities.some(({ interfaces }) => findOperation(interfaces, name.text))) continue;
    const candidates = new Set(entities.flatMap(({ interfaces }) => operationNames(interfaces)));
    if (entities.length === 1) context.report.unknown(name, 'operation', candidates, entities[0]!.label);
    else
      context.report.error(
        name,
        'unknown-operation',
        `No target has the operation '${name.text}'.`,
        context.report.suggest(name.text, candidates),
      );
  }
}

/** Unset if it is at fault, or calls an operation that this holder does not have. */
export function activityOf(
  definition: ActivityDefinition,
  instanceOrLink: InstanceOrLink,
  signatures: Signatures,
  site: Site,
): Activity | undefined {
  const { report } = site.context;
  const { name } = definition;
  payForParts(VALUES_PER_CALL, { label: 'this activity', span: name }, site.context);
  switch (definition.kind) {
    case 'call_operation': {
      const operation = findOperation(instanceOrLink.entity.interfaces, name.text);
      if (instanceOrLink.kind === 'node' && instanceOrLink.inner) {
        report.ignored(
          name,
          `${instanceOrLink.entity.label} is substituted, so it runs no operation.`,
          "Use 'delegate'.",
        );
      }
      if (!operation) return undefined;
      const inputs = argumentsOf(definition, operation.inputs, site);
      checkArguments(definition, operation.inputs, inputs, site);
      return { kind: 'call', operation: operation.name, inputs };
    }
    case 'set_state':
      if (!STATES.includes(name.text)) report.unknown(name, 'state', STATES);
      return { kind: 'set-state', state: name.text };
    case 'delegate': {
      const workflow = DELEGATES.find((each) => each === name.text);
      if (!workflow)
        report.error(name, 'unknown-workflow', `Only deploy and undeploy can be delegated, not '${name.text}'.`);
      return workflow && { kind: 'delegate', workflow };
    }
    case 'inline': {
      const parameters = signatures.get(name.text);
      if (!parameters) report.unknown(name, 'workflow', signatures.keys());
      const inputs = argumentsOf(definition, parameters, site);
      if (parameters) checkArguments(definition, parameters, inputs, site);
      for (const { key } of parameters && !isTosca2(name) ? definition.inputs : []) {
        if (!parameters?.has(key.text)) report.unknown(key, 'input', parameters!.keys(), `the workflow '${name.text}'`);
      }
      return { kind: 'inline', workflow: name.text, inputs };
    }
  }
}
