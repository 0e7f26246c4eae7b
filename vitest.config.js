import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Many tests run real Ansible, sshd and PostgreSQL, often on small CI machines.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
