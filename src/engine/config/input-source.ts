import { attempt } from '../../diagnostics/attempt.js';
import { OperaError, type Diagnostic } from '../../diagnostics/diagnostic.js';
import type { InputLayer } from '../../loader/request.js';
import type { SourceEntry } from '../../parser/config-file.js';
import type { KnownSecrets } from '../../secrets/known-secrets.js';
import { string } from '../../values/value.js';
import type { InputSource, WriteOptions } from '../options.js';
import type { Configuration } from './configuration.js';

/** Nothing is loaded or run until the source is read, and then only once for the command. */
export function inputSource(
  name: string,
  entry: SourceEntry,
  config: Configuration,
  options: WriteOptions,
): InputSource {
  const from = `the source at ${entry.location.file}:${entry.location.line}`;
  const read = async (secrets: KnownSecrets): Promise<InputLayer> => {
    if (entry.kind === 'command') {
      const { runSourceCommand } = await import('./command-source.js');
      const text = await runSourceCommand(entry.command, config.environment, secrets, options);
      secrets.learn(string(text), true);
      return { kind: 'text', name, text, from, sensitive: true };
    }
    const { readOtherOutput } = await import('./output-source.js');
    const value = await readOtherOutput(entry, options);
    secrets.learn(value);
    return { kind: 'values', values: [[name, value]], from };
  };
  let reading: Promise<InputLayer> | undefined;
  return {
    name,
    from,
    async read(secrets) {
      const found = await attempt(() => (reading ??= read(secrets)));
      if (found.ok) return found.value;
      const inContext = (problem: Diagnostic): Diagnostic => ({
        ...problem,
        message: `Cannot get the input '${name}': ${problem.message}`,
        location: problem.location ?? entry.location,
      });
      throw new OperaError(found.diagnostics.map(inContext));
    },
  };
}
