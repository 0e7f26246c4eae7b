import { OperaError, messageOf, refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { displayUrl } from '../support/url-passwords.js';
import { tooLarge } from './text.js';

export async function download(
  url: string,
  maxBytes: number,
  maxSeconds: number = LIMITS.downloadSeconds,
): Promise<Uint8Array> {
  const failure = (cause: string): OperaError =>
    refusal('download-failed', `Cannot download ${displayUrl(url)}: ${cause}.`);
  if (!/^https?:/i.test(url) || !URL.canParse(url)) throw failure('it is not an http or https URL');
  const signal = AbortSignal.timeout(maxSeconds * 1000);
  try {
    const response = await request(new URL(url), signal);
    const announcedTooLarge = Number(response.headers.get('content-length')) > maxBytes;
    if (!response.ok || announcedTooLarge) {
      await response.body?.cancel();
      throw response.ok ? tooLarge(displayUrl(url), maxBytes) : failure(`the server answered ${response.status}`);
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > maxBytes) throw tooLarge(displayUrl(url), maxBytes);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (thrown) {
    if (thrown instanceof OperaError) throw thrown;
    if (signal.aborted) throw failure(`it took longer than the limit of ${maxSeconds} seconds`);
    throw failure(messageOf((thrown as Error).cause ?? thrown) || 'the connection failed');
  }
}

/** `fetch` refuses a URL that holds a user, so that becomes a header. */
function request(url: URL, signal: AbortSignal): Promise<Response> {
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
  const headers: Record<string, string> = url.username ? { authorization: `Basic ${login}` } : {};
  url.username = url.password = '';
  return fetch(url, { signal, headers });
}
