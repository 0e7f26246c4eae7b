import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { TOSCA_1_FUNCTIONS } from '../../src/functions/table.js';

interface Grammar {
  definitions: { mapThatIsNoCall: { not: { anyOf: { required: string[] }[] } } };
}

it('has the functions that the JSON Schema of the grammar takes for calls', () => {
  const { definitions } = JSON.parse(readFileSync('schemas/tosca-1.3.json', 'utf8')) as Grammar;
  const inGrammar = definitions.mapThatIsNoCall.not.anyOf.flatMap(({ required }) => required);
  expect(inGrammar.sort()).toEqual(TOSCA_1_FUNCTIONS.toSorted());
});
