import { setMaxListeners } from 'node:events';
import { unescape } from 'node:querystring';
import { Agent, ProxyAgent, request, type Dispatcher } from 'undici';
import { OperaError, messageOf, refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { displayUrl } from '../support/url-passwords.js';
import { proxyFor } from './proxy.js';
import { tooLarge } from './text.js';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 20;

export interface DownloadOptions {
  /** Read for the proxy variables. */
  readonly env: NodeJS.ProcessEnv;
  readonly maxBytes: number;
  readonly maxSeconds?: number;
}

export interface Downloaded {
  /** As it was published, whatever `Content-Encoding` the server gives it. */
  readonly content: Uint8Array;
  /** Where the last redirect led. */
  readonly url: string;
}

export async function download(url: string, options: DownloadOptions): Promise<Downloaded> {
  const { env, maxBytes, maxSeconds = LIMITS.downloadSeconds } = options;
  const signal = AbortSignal.timeout(maxSeconds * 1000);
  setMaxListeners(Infinity, signal);
  let proxy: string | undefined;
  try {
    for (let next = httpUrl(url), redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      proxy = proxyFor(next, env);
      // Proxies often allow tunnels only to port 443, so plain HTTP is relayed.
      const dispatcher = proxy ? new ProxyAgent({ uri: proxy, proxyTunnel: false }) : new Agent();
      try {
        const response = await request(next, { dispatcher, signal, headers: headersFor(next) });
        // Leaving a body unread aborts it, which is no failure.
        response.body.on('error', () => undefined);
        const { location } = response.headers;
        if (!REDIRECTS.includes(response.statusCode) || typeof location !== 'string') {
          return { content: await readBody(response, displayUrl(url), maxBytes), url: redirects ? next.href : url };
        }
        next = redirected(next, location);
      } finally {
        await dispatcher.destroy();
      }
    }
    throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
  } catch (thrown) {
    if (thrown instanceof OperaError) throw thrown;
    const cause = signal.aborted
      ? `it took longer than the limit of ${maxSeconds} seconds`
      : messageOf(thrown).replace(/\.$/, '') || 'the connection failed';
    const hint = proxy && `The proxy ${displayUrl(proxy)} was used. To go round it, add the host to no_proxy.`;
    throw refusal('download-failed', `Cannot download ${displayUrl(url)}: ${cause}.`, hint);
  }
}

function httpUrl(written: string, base?: URL): URL {
  const url = URL.canParse(written, base?.href) ? new URL(written, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Error(
    base ? 'it redirects to something that is not an http or https URL' : 'it is not an http or https URL',
  );
}

/** A login follows a redirect only within its origin. */
function redirected(from: URL, location: string): URL {
  const to = httpUrl(location, from);
  if (to.origin === from.origin && !to.username) [to.username, to.password] = [from.username, from.password];
  return to;
}

function headersFor({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  return {
    'user-agent': 'opera',
    accept: '*/*',
    'accept-encoding': 'identity',
    ...(username && { authorization: `Basic ${login}` }),
  };
}

async function readBody(
  { statusCode, headers, body }: Dispatcher.ResponseData,
  name: string,
  maxBytes: number,
): Promise<Uint8Array> {
  if (statusCode >= 300) throw new Error(`the server answered ${statusCode}`);
  if (Number(headers['content-length']) > maxBytes) throw tooLarge(name, maxBytes);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > maxBytes) throw tooLarge(name, maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
