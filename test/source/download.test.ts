import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { download } from '../../src/source/download.js';
import { proxyFor } from '../../src/source/proxy.js';
import { serve } from '../loader/support.js';

const SMALL = { env: {}, maxBytes: 100 };
const withLogin = (url: string): string => url.replace('//', '//me:pw@');

test('redirects are followed, and a login in the URL is sent to its own origin alone', async () => {
  const other = await serve((request, response) => response.end(request.headers.authorization ?? 'nobody'));
  const base: string = await serve((request, response) => {
    if (request.url !== '/new') response.writeHead(302, { location: request.url === '/old' ? `${base}/new` : other });
    response.end(request.headers.authorization);
  });
  const moved = await download(`${withLogin(base)}/old`, SMALL);
  expect([String(moved.content), moved.url]).toEqual([`Basic ${btoa('me:pw')}`, `${withLogin(base)}/new`]);
  expect(String((await download(`${withLogin(base)}/away`, SMALL)).content)).toBe('nobody');
});

test.each([
  ['/again', 'it redirects more than 20 times'],
  ['file:///a', 'not an http or https URL'],
])('a redirect to %s is refused', async (location, cause) => {
  const base = await serve((_, response) => response.writeHead(302, { location }).end());
  await expect(download(base, SMALL)).rejects.toThrow(cause);
});

test('an archive that is labelled as encoded keeps its bytes', async () => {
  const archive = gzipSync('release');
  const base = await serve((_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(archive));
  expect((await download(base, SMALL)).content).toEqual(archive);
});

test('a request goes to the proxy, with its login', async () => {
  const origin = await serve((_, response) => response.writeHead(403).end());
  const proxy = await serve(({ url, headers }, response) => response.end(`${url} ${headers['proxy-authorization']}`));
  const { content } = await download(`${origin}/a`, { ...SMALL, env: { http_proxy: withLogin(proxy) } });
  expect(String(content)).toBe(`${origin}/a Basic ${btoa('me:pw')}`);
});

test.each<[string, NodeJS.ProcessEnv, string | undefined]>([
  ['https://a.example', { HTTPS_PROXY: 'p:1', http_proxy: 'q:1' }, 'http://p:1'],
  ['https://a.example', { http_proxy: 'p:1' }, undefined],
  ['http://a.example', { ALL_PROXY: 'https://p' }, 'https://p'],
  ['http://a.example', { http_proxy: '', HTTP_PROXY: 'p' }, undefined],
  ['http://b.a.example', { http_proxy: 'p', no_proxy: 'x, A.example' }, undefined],
  ['http://a.example', { http_proxy: 'p', no_proxy: '.a.example' }, undefined],
  ['http://ba.example', { http_proxy: 'p', no_proxy: 'a.example' }, 'http://p'],
  ['http://a.example:81', { http_proxy: 'p', no_proxy: 'a.example:80' }, 'http://p'],
  ['http://a.example', { http_proxy: 'p', NO_PROXY: '*' }, undefined],
  ['http://192.0.2.7', { http_proxy: 'p', no_proxy: '192.0.2.0/24' }, undefined],
  ['http://192.0.2.7', { http_proxy: 'p', no_proxy: '192.0.2.128/25,::1/128,192.0.2.0/99' }, 'http://p'],
  ['http://[::1]:80', { http_proxy: 'p', no_proxy: '::1' }, undefined],
])('the proxy for %s with %o is %s', (url, env, proxy) => expect(proxyFor(new URL(url), env)).toBe(proxy));

test('a failure names the status, but no login or query', async () => {
  const base = await serve((_, response) => response.writeHead(404).end());
  await expect(download(`${withLogin(base)}/a?token=t`, SMALL)).rejects.toThrow(
    `Cannot download ${base}/a: the server answered 404`,
  );
});

test('an endless body stops at the size limit', async () => {
  const base = await serve((_, response) => response.write('x'.repeat(101)));
  await expect(download(base, SMALL)).rejects.toThrow('larger than the limit');
});

test('a silent server stops at the time limit', async () => {
  const base = await serve(() => undefined);
  await expect(download(base, { ...SMALL, maxSeconds: 0.05 })).rejects.toThrow('longer than the limit');
});
