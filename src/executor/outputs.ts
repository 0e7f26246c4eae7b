import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { suggest } from '../diagnostics/suggest.js';
import { conform } from '../functions/constraints.js';
import { findSlot, type Slot } from '../model/expression.js';
import type { Field, OutputMapping, Spec } from '../model/topology.js';
import { onlyObserves, type OperationStep } from '../planner/tasks/task.js';
import { EXISTS } from '../records/gone.js';
import type { Report } from '../records/reported.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import { ANY, childSchema } from '../values/schema.js';
import { entry, formatPath, type Entries } from '../values/value.js';
import type { RunFailure } from './runner.js';

export interface Routed {
  readonly reports: readonly (Report & { readonly instance: string })[];
  /** Mapped outputs that the operation did not give. */
  readonly missing: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

const attributeOf = (spec: Spec | undefined, slot: Slot): Field | undefined =>
  spec && (findSlot(spec.attributes, slot) ?? findSlot(spec.properties, slot));

/** Sends each result to the attributes it is mapped to, or else to the one of its name. New secrets are learnt on the way. */
export function routeOutputs(
  call: OperationStep,
  outputs: Entries,
  specOf: (id: string) => Spec | undefined,
  secrets: KnownSecrets,
): Routed {
  const { spec } = call;
  const mappings = call.operation?.outputs ?? [];
  const origin: Report['origin'] =
    call.mode === 'observe' ? 'refresh' : call.mode === 'read-back' ? call.mode : 'operation';
  const reporter = `${call.operation?.name} on ${spec.id}`;
  const warnings: Diagnostic[] = [];
  const byName = outputs.flatMap(([name]): OutputMapping[] => {
    const mapped = mappings.filter(({ output }) => output === name);
    if (mapped.some(({ optional }) => !optional)) return [];
    if (attributeOf(spec, { name })) return [{ output: name, instance: spec.id, attribute: { name }, path: [] }];
    const known = [...spec.attributes, ...spec.properties]
      .filter((field) => !field.capability)
      .map((field) => field.name);
    if (mapped.length === 0 && !(name === EXISTS && onlyObserves(call)))
      warnings.push(
        warning(
          'unknown-output',
          `${reporter} reported '${name}', which is no attribute and is not stored`,
          suggest(name, known),
        ),
      );
    return [];
  });

  const fitted = [...mappings, ...byName].flatMap(({ output, instance, attribute, path }) => {
    const given = entry(outputs, output);
    if (!given) return [];
    const schema = attributeOf(instance === spec.id ? spec : specOf(instance), attribute)?.schema ?? ANY;
    const { value, problems } = given.ephemeral
      ? { value: given, problems: [] }
      : conform(given, path.reduce(childSchema, schema));
    for (const problem of problems) {
      warnings.push(
        warning(
          'invalid-output',
          `${reporter} reported ${formatPath([output, ...problem.path])}, which ${problem.message}; it is stored as it is`,
        ),
      );
    }
    secrets.learn(value, schema.sensitive);
    return [{ instance, slot: attribute, path, value, origin }];
  });
  return {
    reports: fitted.map((report) => ({ ...report, value: secrets.mark(report.value) })),
    missing: mappings
      .filter(({ output, optional }) => !optional && !entry(outputs, output))
      .map(({ output }) => output),
    warnings: warnings.map((found) => ({ ...found, message: secrets.redact(found.message) })),
  };
}

export function missingOutputs({ missing }: Routed): RunFailure | undefined {
  if (missing.length === 0) return undefined;
  return { kind: 'failed', message: `it did not report ${missing.join(', ')}, which its outputs map to an attribute` };
}
