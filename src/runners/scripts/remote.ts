import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join as shellWords, quote, split } from 'shlex';
import type { Operation } from '../operation.js';
import type { Environment } from '../process/environment.js';
import { capture } from '../process/spawn.js';
import { startInFolder, supervise, type Outcome } from '../process/supervise.js';
import type { ProcessFolder } from '../process/workspace.js';
import type { Connection } from '../ssh/connections.js';
import { unreachable, withoutKeyNotice } from '../ssh/target.js';

export type Command = readonly [string, ...string[]];

export interface ScriptOutcome extends Outcome {
  /** What the script wrote to OPERA_OUTPUTS. */
  readonly report: string;
}

const SSH_FAILED = 255;
const DRAFT_BYTES = 64 * 1024;

/** Runs a command on the host in one SSH session, whose input carries the files and the variables. */
export async function runRemotely(
  operation: Operation,
  command: Command,
  variables: Environment,
): Promise<ScriptOutcome> {
  const { request, folder, connection, env } = operation;
  const [boundary, draftBoundary] = [randomUUID(), randomUUID()];
  folder.write('run.sh', hostScript(command, variables, boundary, draftBoundary));
  const archive = folder.path('upload.tar');
  const packed = await capture('tar', ['-cf', archive, '-C', folder.root, 'run.sh', 'work'], {
    ...env,
    COPYFILE_DISABLE: '1',
  });
  if (!packed.ok) throw new Error(`tar failed: ${packed.text}`);

  // One line in single quotes means the same to every login shell.
  const unpack = `head -c ${statSync(archive).size} | tar -xmof - -C "$d"`;
  const bootstrap = `exec sh -c 'd=$(mktemp -d) && ${unpack} && exec sh "$d/run.sh" "$d"; rm -rf "$d"; exit 1'`;
  const ssh: Command = ['ssh', ...sshArguments(connection), bootstrap];
  const outcome = await supervise(folder, request, {
    style: 'script',
    start: () => startInFolder(folder, ssh, { ...env, ...passwordPrompter(folder, connection) }, archive),
  });

  const [relayed = '', status, lastReport] = outcome.stdout.split(boundary);
  const { stdout, reportSoFar } = splitRelayed(relayed, draftBoundary);
  const report = lastReport ?? reportSoFar;
  const stderr = withoutKeyNotice(outcome.stderr);
  if (status !== undefined) return { ...outcome, exit: { code: Number(status) }, stdout, stderr, report };
  if (outcome.exit.code === 0) return { ...outcome, exit: { problem: 'was not run by the host' }, stdout, report };
  const lost = outcome.exit.code === SSH_FAILED ? unreachable(connection.target, outcome.stderr) : undefined;
  return { ...outcome, interruption: outcome.interruption ?? lost, stdout, report };
}

/** Writes a script that sends the folder to the host and starts its `run.sh` there, and returns the script's path. */
export function remoteByHand({ folder, connection }: Operation): string {
  const bootstrap = `exec sh -c 'd=$(mktemp -d) && tar -xmof - -C "$d" && sh "$d/run.sh"; s=$?; rm -rf "$d"; exit $s'`;
  const variables = Object.entries(passwordPrompter(folder, connection)).map(([name, text]) => `${name}=${text}`);
  const ssh = shellWords(['env', ...variables, 'ssh', ...sshArguments(connection), bootstrap]);
  return folder.write('send.sh', `tar -cf - -C ${quote(folder.root)} run.sh work | ${ssh}\n`);
}

/** Takes the drafts of OPERA_OUTPUTS out of what was printed. The whole lines of the last whole draft count. */
function splitRelayed(relayed: string, draftBoundary: string): { stdout: string; reportSoFar: string } {
  const parts = relayed.split(draftBoundary);
  const draft = parts.slice(0, -1).findLast((_, index) => index % 2 === 1) ?? '';
  return {
    stdout: parts.filter((_, index) => index % 2 === 0).join(''),
    reportSoFar: draft.slice(0, draft.lastIndexOf('\n') + 1),
  };
}

/**
 * The command writes to files, which are relayed, so that a daemon cannot hold the session open.
 * Drafts of its outputs are sent as it runs, in case it never ends.
 * If the session's input closes first, we have gone, and the session's process group is ended.
 */
function hostScript(command: Command, variables: Environment, boundary: string, draftBoundary: string): string {
  const exports = Object.entries(variables).map(([name, text]) => `${name}=${quote(text)}`);
  const [program, ...args] = command.map(quote);
  return `cd "$1/work" || exit
rm "$1/run.sh"
: >"$1/stdout"; : >"$1/stderr"; : >"$1/outputs"
exec 3<&0 4<"$1/stdout" 5<"$1/stderr"
trap : PIPE
(
  trap '' TERM
  while read -r _; do :; done
  kill -s TERM -- -$$; rm -rf "$1"; sleep 2; kill -s KILL -- -$$
) <&3 >/dev/null 2>&1 &
watcher=$!
{
  (
    set -- "$1" "$(command -v ${program} || echo ${program})"
    export ${[...exports, 'OPERA_OUTPUTS="$1/outputs"'].join(' ')}
    exec "$2" ${args.join(' ')}
  )
  echo $? >"$1/status"
} </dev/null >>"$1/stdout" 2>>"$1/stderr" 3<&- 4<&- 5<&- &
relay() { cat <&4; cat <&5 >&2; }
sent=
draft() {
  [ -s "$1" ] && now=$(head -c ${DRAFT_BYTES} "$1"; echo .) && [ "$now" != "$sent" ] || return 0
  sent=$now
  printf %s ${draftBoundary} "$now" ${draftBoundary}
}
until [ -s "$1/status" ] || [ ! -d "$1" ]; do relay; draft "$1/outputs"; sleep 0.05 2>/dev/null || sleep 1; done
kill -s KILL $watcher
relay
printf %s ${boundary} "$(cat "$1/status")" ${boundary}
cat "$1/outputs"
cd /
rm -rf "$1"
`;
}

/** In the order that Ansible gives them, so that the same ones win. */
function sshArguments({ target, options }: Connection): string[] {
  const settings = [
    target.port && `Port=${target.port}`,
    target.password === undefined ? 'BatchMode=yes' : 'NumberOfPasswordPrompts=1',
    `ConnectTimeout=${target.connectSeconds}`,
  ];
  return [
    ...options,
    ...split(target.baseOptions),
    ...settings.flatMap((setting) => (setting ? ['-o', setting] : [])),
    ...(target.identityFile ? ['-i', target.identityFile] : []),
    ...['-l', target.user],
    ...split(target.extraOptions),
    ...['-T', '--', target.address],
  ];
}

function passwordPrompter(folder: ProcessFolder, { target }: Connection): Environment {
  if (target.password === undefined) return {};
  const prompter = folder.write('askpass', `#!/bin/sh\nprintf '%s\\n' ${quote(target.password)}\n`, 0o700);
  return { SSH_ASKPASS: prompter, SSH_ASKPASS_REQUIRE: 'force' };
}
