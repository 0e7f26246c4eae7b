import { createInterface } from 'node:readline';
import { refusal } from '../diagnostics/diagnostic.js';

const PROMPT = 'Do you want to continue? (Y/n): ';

export async function askYesOrNo(text: string, interrupted: AbortSignal): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, terminal: false, signal: interrupted });
  process.stdout.write(`${text}\n${PROMPT}`);
  try {
    for await (const line of lines) {
      if (/^(y|yes|)$/i.test(line.trim())) return true;
      if (/^no?$/i.test(line.trim())) return false;
      process.stdout.write(`Please answer yes or no.\n${PROMPT}`);
    }
  } finally {
    lines.close();
    // An open pipe would keep the process alive.
    process.stdin.unref?.();
  }
  process.stdout.write('\n');
  if (interrupted.aborted) return false;
  throw refusal(
    'no-answer',
    'The question got no answer, so nothing was changed',
    'Pass --force to go ahead without being asked.',
  );
}
