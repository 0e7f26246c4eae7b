import fs from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../error-code.js';
import { remove, wasReplaced } from './files.js';

/** A socket's path may have about 100 bytes, so a folder is reached through a short alias. */
export class SocketFolder {
  private readonly fd: number;
  private readonly alias: string;
  private readonly scratch: string | undefined;

  constructor(private readonly root: string) {
    this.fd = fs.openSync(root, 'r');
    this.alias = `/proc/self/fd/${this.fd}`;
    if (fs.existsSync(this.alias)) return;
    this.scratch = fs.mkdtempSync(join(tmpdir().length > 50 ? '/tmp' : tmpdir(), 'op'));
    this.alias = join(this.scratch, 's');
    fs.symlinkSync(root, this.alias);
  }

  /** Closing the server removes the socket, which needs this folder to be open still. */
  listen(name: string): Promise<net.Server> {
    return new Promise((resolve, reject) => {
      const server = net.createServer((connection) => connection.destroy());
      server.on('error', reject).unref();
      server.listen({ path: join(this.alias, name), exclusive: true }, () => resolve(server));
    });
  }

  /** The kernel answers, so a listener counts even while its process is busy or stopped. */
  isListening(name: string): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const connection = net.connect(join(this.alias, name), () => {
        connection.destroy();
        resolve(true);
      });
      connection.on('error', (thrown) => {
        if (['ECONNREFUSED', 'ECONNRESET', 'ENOENT', 'ENOTSOCK'].includes(codeOf(thrown))) resolve(false);
        else if (codeOf(thrown) === 'EAGAIN') resolve(true);
        else reject(thrown);
      });
    });
  }

  isRemoved(): boolean {
    return wasReplaced(this.root, this.fd);
  }

  close(): void {
    fs.closeSync(this.fd);
    if (this.scratch !== undefined) remove(this.scratch);
  }
}
