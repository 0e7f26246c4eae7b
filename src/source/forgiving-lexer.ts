import { Lexer } from 'yaml';

const STEPS = ['parseFlowCollection', 'parseQuotedScalar'] as const;

/** The package has no option for this, so it is done to private members. A test fails if they change. */
type Internals = Record<(typeof STEPS)[number], () => unknown> & { indentNext: number };

/** A lexer that, like xOpera's PyYAML, lets `[…]`, `{…}` and quoted text go on at any indentation. */
export function forgivingLexer(): Lexer {
  const lexer = new Lexer();
  const internals = lexer as unknown as Internals;
  for (const name of STEPS) {
    const step = internals[name];
    internals[name] = () => {
      internals.indentNext = 0;
      return step.call(lexer);
    };
  }
  return lexer;
}
