import type { StateStore } from '../../src/storage/store.js';

const WRITES = ['commit', 'writeBlob', 'deleteBlobs', 'backup', 'deleteBackups'];

/** From write number `at` on, nothing reaches the store, as if the process had died just before it. */
export function dyingAt(store: StateStore, at: number, died: () => void): StateStore {
  let writes = 0;
  const intercept = <Target extends object>(
    target: Target,
    wrap: (name: string, call: (...args: unknown[]) => Promise<unknown>) => unknown,
  ) =>
    new Proxy(target, {
      get(_, name: string) {
        const member = target[name as keyof Target];
        return typeof member === 'function' ? wrap(name, member.bind(target)) : member;
      },
    });
  const mortal =
    (name: string, call: (...args: unknown[]) => Promise<unknown>) =>
    async (...args: unknown[]) => {
      if (!WRITES.includes(name) || writes++ < at) return call(...args);
      died();
      throw new Error('crashed');
    };
  return intercept(store, (name, call) =>
    name === 'lock' ? async (...args: unknown[]) => intercept((await call(...args)) as object, mortal) : call,
  );
}
