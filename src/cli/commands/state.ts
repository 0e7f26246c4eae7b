import type { Command } from 'commander';
import { listed } from '../../support/words.js';
import {
  LOCK,
  OUTPUT,
  STATE,
  TEMPLATE,
  UsageError,
  addCommand,
  formats,
  readable,
  templateOptions,
  type Flags,
} from '../flags.js';
import type { Invocation } from '../invocation.js';
import { commands, render } from '../late.js';

export function addStateCommands(program: Command, invocation: Invocation): void {
  const state = program
    .command('state')
    .description('look at, mend or move the state')
    .addHelpText('after', '\nExample:\n  opera state show db');

  addCommand(
    state,
    'list',
    'list the instances',
    'opera state list',
    formats(['text', 'json', 'yaml']),
    OUTPUT,
    STATE,
  ).action(async (flags: Flags) => {
    invocation.result(await render.instances(await commands.listInstances(invocation.state()), flags.format));
  });

  addCommand(
    state,
    'show <instance>',
    "show an instance's attributes",
    'opera state show db_0',
    formats(['yaml', 'json']),
    OUTPUT,
    STATE,
  )
    .option('--show-sensitive', 'show secrets')
    .action(async (name: string, flags: Flags & { showSensitive?: boolean }) => {
      invocation.result(
        await render.data(
          await commands.showInstance({ ...invocation.state(), name, showSensitive: flags.showSensitive }),
          flags.format,
        ),
      );
    });

  addCommand(
    state,
    'rm <instances...>',
    'forget instances, deleting nothing',
    'opera state rm cache_0',
    STATE,
    LOCK,
  ).action(async (names: string[]) => {
    const { forgotten, backup } = await commands.forgetInstances({ ...invocation.writing(), names });
    invocation.say(`Forgot ${forgotten.join(', ')}. The state as it was is in ${backup}.`);
  });

  addCommand(
    state,
    'accept [nodes...]',
    'record nodes as applied from the present template, running nothing',
    'opera state accept db',
    TEMPLATE,
    STATE,
    LOCK,
  )
    .option('--all', 'accept every deployed node')
    .option('--secrets', 'accept only the new values of sensitive inputs, for every instance and generation')
    .option('--template <path>', 'the template, if it is not the deployed one')
    .action(async (names: string[], flags: Flags & { all?: boolean; secrets?: boolean; template?: string }) => {
      if ([names.length > 0, flags.all, flags.secrets].filter(Boolean).length !== 1)
        throw new UsageError('name the nodes to accept, or give --all, or give --secrets');
      const { instances, backup } = await commands.acceptInstances({
        ...templateOptions(readable(flags.template), flags),
        ...invocation.writing(),
        names: flags.all ? undefined : names,
        secrets: flags.secrets,
      });
      for (const { id, accepted } of instances)
        invocation.say(
          `Accepted ${id}${accepted.length > 0 ? `: ${listed(accepted)}` : ' as the template declares it'}.`,
        );
      invocation.say(`The state as it was is in ${backup}.`);
    });

  addCommand(
    state,
    'trust <node>',
    "forget a host's SSH key, so that the next one is trusted",
    'opera state trust server',
    STATE,
    LOCK,
  ).action(async (name: string) => {
    const ids = await commands.trustHost({ ...invocation.writing(), name });
    invocation.say(
      ids.length > 0
        ? `Forgot the host key of ${ids.join(', ')}. The next one is trusted.`
        : `No host key of ${name} is stored. The next one is trusted.`,
    );
  });

  addCommand(
    state,
    'repair',
    'rebuild what is damaged, and name what is lost',
    'opera state repair',
    TEMPLATE,
    STATE,
    LOCK,
  )
    .argument('[template]', 'the deployed template, if the state has lost its own copy')
    .option('--keep-edits', 'store the attribute values that were edited in instance files')
    .action(async (template: string | undefined, flags: Flags & { keepEdits?: boolean }) => {
      const { repaired, backup } = await commands.repairState({
        ...templateOptions(readable(template), flags),
        ...invocation.writing(),
        keepEdits: flags.keepEdits,
      });
      invocation.say(
        backup === undefined
          ? 'Nothing is damaged.'
          : `Repaired ${repaired.join(', ')}. The state as it was is in ${backup}.`,
      );
    });

  addCommand(
    state,
    'rekey',
    'change the passphrase from OPERA_PASSPHRASE to OPERA_NEW_PASSPHRASE',
    'opera state rekey',
    STATE,
    LOCK,
  ).action(async () => {
    const { location } = await commands.rekeyState(invocation.writing());
    invocation.say(`The state in ${location} now opens only with the new passphrase. Set OPERA_PASSPHRASE to it.`);
  });

  const transfer =
    (direction: 'pushState' | 'pullState') =>
    async (flags: Flags): Promise<void> => {
      const { env, instancePath, stateUrl, deployment, lockTimeout } = flags;
      const { from, to, backup } = await commands[direction]({
        ...invocation.common(),
        environment: env,
        instancePath,
        stateUrl,
        deployment,
        lockTimeout,
      });
      invocation.say(
        `Copied the deployment from ${from} to ${to}. Use only that copy from now on.${backup ? ` What it replaced is in ${backup}.` : ''}`,
      );
    };
  const where = '--state-url postgres://ci@localhost/opera --deployment shop';
  addCommand(state, 'push', 'copy the local deployment to PostgreSQL', `opera state push ${where}`, STATE, LOCK).action(
    transfer('pushState'),
  );
  addCommand(
    state,
    'pull',
    'copy a deployment from PostgreSQL to the local folder',
    `opera state pull ${where}`,
    STATE,
    LOCK,
  ).action(transfer('pullState'));
}
