import { expect, test } from 'vitest';
import { download } from '../../src/source/download.js';
import { serve } from '../loader/support.js';

test('redirects are followed, and a login in the URL is sent', async () => {
  const base = await serve((request, response) => {
    if (request.url === '/old') response.writeHead(302, { location: '/new' });
    response.end(request.headers.authorization);
  });
  expect(String(await download(`${base.replace('//', '//me:pw@')}/old`, 100))).toBe(`Basic ${btoa('me:pw')}`);
});

test('a failure names the status, but no login or query', async () => {
  const base = await serve((_, response) => response.writeHead(404).end());
  await expect(download(`${base.replace('//', '//me:pw@')}/a?token=t`, 100)).rejects.toThrow(
    `Cannot download ${base}/a: the server answered 404`,
  );
});

test('an endless body stops at the size limit', async () => {
  const base = await serve((_, response) => response.write('x'.repeat(101)));
  await expect(download(base, 100)).rejects.toThrow('larger than the limit');
});

test('a silent server stops at the time limit', async () => {
  await expect(download(await serve(() => undefined), 100, 0.05)).rejects.toThrow('longer than the limit');
});
