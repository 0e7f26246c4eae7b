import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { expect, it } from 'vitest';
import { Invocation } from '../../src/cli/invocation.js';
import { createProgram } from '../../src/cli/program.js';

it('docs/cli.md names every command, and exactly the flags that exist', () => {
  const page = readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8');
  const commands = createProgram(new Invocation()).commands.flatMap((command): Command[] =>
    command.commands.length > 0 ? [...command.commands] : [command],
  );
  expect(
    commands.map((command) => command.name()).filter((name) => !RegExp(`\`(state )?${name}\\b`).test(page)),
  ).toEqual([]);
  const flags = commands.flatMap(({ options }) => options.map(({ long }) => long));
  expect(new Set(page.match(/(?<=[ `])--[a-z-]+/g))).toEqual(
    new Set([...flags, '--help', '--version', '--shell-completion']),
  );
});
