import {
  COMMUNITY_FUNCTIONS,
  TOSCA_2_COMPUTATIONS,
  TOSCA_2_LOOKUPS,
  tosca2SpellingOf,
  type Tosca2Function,
} from '../../functions/tosca-2.js';
import type { FunctionDefinition, Name, SignatureDefinition } from '../../syntax/definitions.js';
import { findVisible, prefixesFrom } from '../../syntax/namespaces.js';
import type { CallSyntax } from '../../syntax/tree.js';
import { ANY } from '../../values/schema.js';
import type { Bound, Context, Site } from '../context.js';
import type { ArgumentBinder } from './computations.js';
import { UNBOUND } from './results.js';
import { isAssignable } from './strict-values.js';

// An author's functions are checked against their signatures, and never run.

const COMMUNITY_PROFILE = /^community\.tosca\.core(?::|$)/;

export interface DeclaredFunction {
  readonly definition: FunctionDefinition;
  /** Our own code for it. */
  readonly builtIn?: Tosca2Function;
}

export function findDeclared(name: Name, { types }: Context): DeclaredFunction | undefined {
  return findVisible(types.hierarchy.names.homeOf(name)!.document, name.text, (file, rest) => {
    const definition = file.functions.find((each) => each.name.text === rest);
    return (
      definition && {
        definition,
        builtIn: COMMUNITY_PROFILE.test(file.profile ?? '') ? COMMUNITY_FUNCTIONS.get(rest) : undefined,
      }
    );
  });
}

export function bindCustomCall(
  { name, args }: CallSyntax,
  definition: FunctionDefinition,
  site: Site,
  bind: ArgumentBinder,
): Bound {
  const { report, types, options } = site.context;
  const given = args.map((node) => bind.value(node, ANY));
  const fits = ({ required, optional, variadic }: SignatureDefinition): boolean => {
    const wanted = [...required, ...optional].map((each) => types.schemas.of(each));
    if (
      given.length < required.length - Number(variadic && optional.length === 0) ||
      (given.length > wanted.length && !(variadic && wanted.length > 0))
    )
      return false;
    return given.every(({ schema }, at) => isAssignable(schema, wanted[Math.min(at, wanted.length - 1)]!));
  };
  const signature = definition.signatures.find(fits);
  if (!signature) {
    const spell = ({ required, optional, variadic }: SignatureDefinition): string =>
      `[${[...required.map(({ type }) => type?.text), ...optional.map(({ type }) => `${type?.text}?`), ...(variadic ? ['…'] : [])].join(', ')}]`;
    report.error(
      name,
      'bad-call',
      `These arguments fit no signature of $${name.text}.`,
      `It takes ${definition.signatures.map(spell).join(' or ')}.`,
    );
    return UNBOUND;
  }
  if (site.tested) {
    report.ignored(
      definition.name,
      `The function '${definition.name.text}' is never run, so the validation clauses that need it are skipped.`,
    );
  } else if (site.scope && options.purpose === 'deploy') {
    const message = `The plan needs the result of $${name.text}, but custom functions are never run.`;
    report.error(
      name,
      'not-supported',
      message,
      'Compute it with built-in functions, pass it as an input, or have an operation report it.',
    );
  }
  return { ...UNBOUND, schema: signature.result ? types.schemas.of(signature.result) : ANY };
}

export function reportUnknownFunction(name: Name, { types, report }: Context): void {
  const visible = [...prefixesFrom(types.hierarchy.names.homeOf(name)!.document)];
  const declared = visible.flatMap(([file, prefix]) => file.functions.map((each) => prefix + each.name.text));
  const known = [...declared, ...TOSCA_2_COMPUTATIONS.keys(), ...Object.keys(TOSCA_2_LOOKUPS)];
  const hint =
    tosca2SpellingOf(name.text) ??
    report.suggest(
      `$${name.text}`,
      known.map((each) => `$${each}`),
    ) ??
    "Declare it under 'functions', or write '$$' for a plain '$'.";
  // Text that only starts with `$` may be a password's hash.
  const shown = /^[\w:.-]+$/.test(name.text) ? ` '$${name.text}'` : '';
  if (!types.hierarchy.names.homeOf(name)!.template.incomplete)
    report.error(name, 'unknown-function', `Unknown function${shown}.`, hint);
}
