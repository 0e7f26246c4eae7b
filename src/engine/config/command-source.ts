import { isUtf8 } from 'node:buffer';
import { refusal } from '../../diagnostics/diagnostic.js';
import { LIMITS } from '../../diagnostics/limits.js';
import { inheritedEnvironment } from '../../runners/process/environment.js';
import type { KnownSecrets } from '../../secrets/known-secrets.js';
import { string } from '../../values/value.js';
import { environmentOf, type WriteOptions } from '../options.js';

const STDERR_SHOWN = 2_000;

/** What a command prints, less a last newline. It keeps our terminal, on which it may ask for a password. */
export async function runSourceCommand(
  [program = '', ...args]: readonly string[],
  environment: string | undefined,
  secrets: KnownSecrets,
  options: WriteOptions,
): Promise<string> {
  const { execa } = await import('execa');
  const result = await execa(program, args, {
    env: { ...inheritedEnvironment(environmentOf(options)), OPERA_ENV: environment },
    extendEnv: false,
    stdin: 'ignore',
    encoding: 'buffer',
    maxBuffer: LIMITS.yamlFileBytes,
    cancelSignal: options.signal,
    reject: false,
  });
  const [printed, said] = [result.stdout, result.stderr].map((bytes) => Buffer.from(bytes ?? [])) as [Buffer, Buffer];
  if (!result.failed) {
    if (isUtf8(printed)) return printed.toString();
    throw refusal('source-failed', `${program} printed bytes that are not UTF-8 text`, 'Have it print base64.');
  }
  if (result.isCanceled) throw refusal('interrupted', `${program} was interrupted`);
  // Neither its arguments nor its output are shown, as both may hold secrets.
  secrets.learn(string(printed.toString()), true);
  const how = result.isMaxBuffer
    ? `printed more than ${LIMITS.yamlFileBytes / 2 ** 20} MiB`
    : result.exitCode !== undefined
      ? `exited with ${result.exitCode}`
      : result.signal
        ? `was killed by ${result.signal}`
        : `could not start (${result.code})`;
  const reason = secrets.redact(said.toString()).trim().slice(-STDERR_SHOWN);
  const hint =
    result.code === 'ENOENT'
      ? 'No shell runs it: give the program, then each argument as an item of its own.'
      : undefined;
  throw refusal('source-failed', `${program} ${how}${reason && `:\n${reason}`}`, hint);
}
