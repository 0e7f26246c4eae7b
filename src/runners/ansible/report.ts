import type { ProjectRun, RunFailure, RunRequest } from '../../executor/runner.js';
import { parseJson } from '../../values/json.js';
import type { Entries } from '../../values/value.js';
import { describeExit, readPart, type Outcome } from '../process/supervise.js';
import { unreachable, type Target } from '../ssh/target.js';
import { hintFor } from './hints.js';

/** The lines that python/callback_plugins/opera_report.py writes. Stats are JSON in a string, to keep numbers exact. */
type Event =
  | { readonly event: 'task'; readonly name: string }
  | { readonly event: 'failed' | 'unreachable'; readonly task: string; readonly message: string }
  | { readonly event: 'stats'; readonly json: string }
  | { readonly event: 'end'; readonly matched: boolean; readonly failed: boolean; readonly unreachable: boolean };

const PARSE_ERROR_OR_UNREACHABLE = 4;

/** What a playbook has reported so far. */
export class Report {
  private offset = 0;
  private task?: string;
  private stats = '{}';
  private readonly problems: Partial<Record<'failed' | 'unreachable', { task: string; message: string }>> = {};
  private end?: Extract<Event, { event: 'end' }>;

  constructor(
    private readonly path: string,
    private readonly request: Pick<RunRequest, 'onTask' | 'project'>,
  ) {}

  /** Reads the whole lines added since the last call. */
  catchUp(): void {
    const added = readPart(this.path, this.offset);
    const length = added.lastIndexOf('\n') + 1;
    this.offset += length;
    for (const line of added.toString('utf8', 0, length).split('\n').slice(0, -1)) {
      const event = JSON.parse(line) as Event;
      if (event.event === 'task') this.request.onTask((this.task = event.name));
      else if (event.event === 'stats') this.stats = event.json;
      else if (event.event === 'end') this.end = event;
      // The first failure is the cause; later ones come from `always` sections.
      else if (event.event === 'unreachable' || !this.problems.failed)
        this.problems[event.event] = { task: event.task, message: event.message };
    }
  }

  outputs(): Entries {
    const stats = parseJson(this.stats);
    return stats.kind === 'map' ? stats.entries : [];
  }

  failure({ exit, interruption, stderr }: Outcome, target: Target, checkOnly: boolean): RunFailure | undefined {
    const { end, problems, task } = this;
    const { project } = this.request;
    if (interruption) return { ...interruption, task };
    if (exit.code === 0) return checkOnly || end?.matched ? undefined : end ? noHosts(project) : unreported(stderr);
    if (end?.failed && problems.failed)
      return { kind: 'failed', ...problems.failed, hint: hintFor(problems.failed.message, project !== undefined) };
    if (end?.unreachable && problems.unreachable) {
      return { ...unreachable(target, problems.unreachable.message), task: problems.unreachable.task };
    }
    const said = exit.code === undefined ? undefined : errorIn(stderr);
    const message = said ?? `${describeExit('ansible-playbook', exit)}.`;
    const hint = hintFor(message, project !== undefined);
    return exit.code === PARSE_ERROR_OR_UNREACHABLE
      ? { kind: 'syntax', task, message: `Ansible could not parse the playbook: ${message}`, hint }
      : { kind: 'failed', task, message, hint };
  }
}

function noHosts(project: ProjectRun | undefined): RunFailure {
  const hint = project
    ? `A play runs only on its own host, which answers to ${[project.own.name, ...project.own.groups].join(', ')} and all. A TOSCA group that holds the node adds its name.`
    : "The inventory has one host, named 'opera'. Use 'hosts: all'.";
  return { kind: 'no-hosts', message: 'No play matched a host, so nothing ran.', hint };
}

function unreported(stderr: string): RunFailure {
  return { kind: 'failed', message: `ansible-playbook ended without reporting its results. ${stderr.trim()}`.trim() };
}

/** Ansible's last error, without the warnings before it. */
function errorIn(stderr: string): string | undefined {
  const last = [...stderr.matchAll(/^(?:ERROR[!:]|\[ERROR\]:) */gm)].at(-1);
  // A cut inside a line could leave half a secret, which redaction would not know.
  const start = last ? last.index + last[0].length : stderr.lastIndexOf('\n', stderr.length - 2000) + 1;
  return stderr.slice(start).trim() || undefined;
}
