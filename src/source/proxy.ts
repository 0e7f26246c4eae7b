import { BlockList, isIP } from 'node:net';

/** The proxy that the environment names for a URL, by curl's rules. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const setting = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
  const proxy = setting(`${url.protocol.slice(0, -1)}_proxy`) || setting('all_proxy');
  const exceptions =
    setting('no_proxy')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (!proxy || exceptions.some((exception) => covers(exception, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** An exception is `*`, a network, or a host with all its subdomains and perhaps a port. */
function covers(exception: string, { host, hostname }: URL): boolean {
  const address = hostname.replace(/^\[|\]$/g, '');
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (network !== undefined) return inNetwork(address, network, Number(bits));
  const domain = exception.replace(/^\*?\./, '');
  const matches = (name: string): boolean => name === domain || (!isIP(address) && name.endsWith(`.${domain}`));
  return exception === '*' || [address, hostname, host].some(matches);
}

function inNetwork(address: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(address) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, bits, family);
  return list.check(address, family);
}
