import { refusal } from '../diagnostics/diagnostic.js';
import type { ContentReader, Sources } from '../model/sources.js';
import { displayUrl } from '../support/url-passwords.js';
import type { LoadRequest } from './request.js';

/** All bytes that one load has seen, kept so that what runs is what was checked, whatever happens to the files. */
export class Contents {
  private readonly byDigest = new Map<string, Uint8Array>();
  private readonly digestByUrl = new Map<string, string>();

  constructor(
    private readonly request: Pick<
      LoadRequest,
      'template' | 'env' | 'offline' | 'downloads' | 'readStored' | 'digestOf'
    >,
  ) {}

  readonly read: ContentReader = async (digest) => this.byDigest.get(digest) ?? this.request.readStored(digest);

  keep(content: Uint8Array): string {
    const digest = this.request.digestOf(content);
    this.byDigest.set(digest, content);
    return digest;
  }

  /** Downloads a URL at most once, and gives its content's digest. */
  async fetch(url: string, maxBytes: number): Promise<string> {
    const { template, env, offline, downloads } = this.request;
    const earlier = offline || 'stored' in template ? downloads.find((file) => file.url === url) : undefined;
    let digest = this.digestByUrl.get(url) ?? earlier?.digest;
    if (digest === undefined && offline) {
      const hint = 'Run without --offline, or put the file beside the template.';
      throw refusal('offline', `${displayUrl(url)} is needed, but --offline forbids downloads.`, hint);
    }
    if (digest === undefined) {
      const { download } = await import('../source/download.js');
      digest = this.keep((await download(url, { env, maxBytes })).content);
    }
    this.digestByUrl.set(url, digest);
    return digest;
  }

  get downloads(): Sources['downloads'] {
    return [...this.digestByUrl].map(([url, digest]) => ({ url, digest }));
  }
}
