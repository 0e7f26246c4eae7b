// Compiles the JSON Schemas ahead of time, so that no command pays for loading ajv.
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';

const OUTPUT = new URL('../src/parser/generated/', import.meta.url);

const DECLARATION = `import type { ErrorObject } from 'ajv';

export const validate: { (document: unknown): boolean; errors?: ErrorObject[] | null };
`;

export function generate() {
  compile('tosca-1.3.json', 'grammar');
  compile('tosca-2.0.json', 'grammar-2');
  compile('config.json', 'config');
}

/**
 * @param {string} file in schemas/
 * @param {string} name of the module to write
 */
function compile(file, name) {
  const ajv = new Ajv({
    allErrors: true,
    // Errors then carry their schema, whose keys are the candidates for a misspelt one.
    verbose: true,
    messages: false,
    inlineRefs: false,
    strictTypes: false,
    code: { source: true, esm: true, lines: true },
  });
  const schema = JSON.parse(readFileSync(new URL(`../schemas/${file}`, import.meta.url), 'utf8'), withoutEditorHelp);
  mkdirSync(OUTPUT, { recursive: true });
  writeFileSync(new URL(`${name}.js`, OUTPUT), gatherErrorsInPlace(standalone.default(ajv, ajv.compile(schema))));
  writeFileSync(new URL(`${name}.d.ts`, OUTPUT), DECLARATION);
}

/**
 * Keeps only the descriptions of forbidden keys, which are error messages.
 * @this {Record<string, unknown>}
 * @param {string} key
 * @param {unknown} value
 */
function withoutEditorHelp(key, value) {
  return key === 'description' && typeof value === 'string' && !('not' in this) ? undefined : value;
}

/**
 * ajv copies all earlier errors for each new one, which is quadratic when every node has the same mistake.
 * @param {string} code
 */
function gatherErrorsInPlace(code) {
  const append = 'function append(all, more) { for (const error of more) all.push(error); return all; }';
  return `// @ts-nocheck\n${code.replaceAll('vErrors.concat(', 'append(vErrors, ')}\n${append}\n`;
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) generate();
