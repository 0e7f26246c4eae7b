import { createInterface } from 'node:readline';
import { refusal } from '../diagnostics/diagnostic.js';

/** `enterAccepts` says what an empty answer means. */
export async function askYesOrNo(text: string, enterAccepts: boolean, interrupted: AbortSignal): Promise<boolean> {
  const prompt = `Do you want to continue? (${enterAccepts ? 'Y/n' : 'y/N'}): `;
  const lines = createInterface({ input: process.stdin, terminal: false, signal: interrupted });
  process.stdout.write(`${text}\n${prompt}`);
  try {
    for await (const line of lines) {
      if (line.trim() === '') return enterAccepts;
      if (/^(y|yes)$/i.test(line.trim())) return true;
      if (/^no?$/i.test(line.trim())) return false;
      process.stdout.write(`Please answer yes or no.\n${prompt}`);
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
