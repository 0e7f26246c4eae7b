// `plan()` alone: from a deployed topology and a wanted one, to the operations and what each must wait for.
import { expect, test } from 'vitest';
import { reachable } from '../../src/graph/order.js';
import { load } from '../../src/loader/load.js';
import type { PlanOptions } from '../../src/planner/change.js';
import { plan } from '../../src/planner/plan.js';
import { callsOf, queueOf, type Task } from '../../src/planner/tasks/task.js';
import type { Records } from '../../src/records/record.js';
import { applyTransition } from '../../src/records/transitions.js';
import { CurrentView } from '../../src/records/views.js';
import { folderWith, requestFor } from '../loader/support.js';
import { hostedOn, input, needs, props, template, urlOf } from './template.js';

async function topologyOf(nodes: readonly string[]) {
  const folder = folderWith({ 'service.yaml': template(nodes), 'op.yaml': '[]' });
  return (await load(requestFor(`${folder}/service.yaml`))).topology;
}

function inOrder(tasks: readonly Task[]) {
  const ordered: Task[] = [];
  const queue = queueOf(tasks);
  for (let task = queue.take(); task; task = queue.take()) {
    ordered.push(task);
    queue.finish(task);
  }
  return ordered;
}

async function deployed(nodes: readonly string[]): Promise<Records> {
  const first = plan(new Map(), await topologyOf(nodes));
  const records = new Map(first.records);
  for (const step of inOrder(first.tasks).flatMap(({ steps }) => steps)) {
    const moves = step.kind === 'call' ? [...step.intent, ...step.done] : step.kind === 'announce' ? [] : [step];
    for (const move of moves)
      records.set(
        move.id,
        applyTransition(records.get(move.id)!, move, () => new CurrentView(records))!,
      );
  }
  return records;
}

const namesOf = (tasks: readonly Task[]) =>
  callsOf(tasks).map(({ spec, operation }) => `${operation!.name.split('.')[1]}:${spec.id.replaceAll('_0', '')}`);

async function planned(before: readonly string[], after: readonly string[], options?: PlanOptions) {
  return plan(await deployed(before), await topologyOf(after), options);
}

const [pool, moved] = ['pool: Plain', `pool: Plain, ${props('port: 81')}`];
const guest = `app: Plain, ${hostedOn('pool')}`;
const bound = `app: Plain, ${needs('pool', 'Bound')}`;
const mutable = `app: Mutable, ${needs('pool')}`;
const plain = `app: Plain, ${needs('pool')}`;
const reader = `app: Plain, ${needs('pool')}, ${input(urlOf('pool'))}`;

test.each<[string, string[], string[], string, PlanOptions?]>([
  ['nothing differs', [pool, guest], [pool, guest], ''],
  ['a node is added', [pool], [pool, bound], 'create:app add_target:app--pool'],
  ['a node is removed', [pool, bound], [pool], 'remove_target:app--pool delete:app'],
  ['a change is made in place', ['pool: Mutable'], [`pool: Mutable, ${props('mode: a')}`], 'apply:pool'],
  ['a guest goes with its host', [pool, guest], [moved, guest], 'delete:app delete:pool create:pool create:app'],
  [
    'a dependent with add_target is rebound',
    [pool, bound],
    [moved, bound],
    'remove_target:app--pool delete:pool create:pool add_target:app--pool',
  ],
  ['a dependent with an update is updated', [pool, mutable], [moved, mutable], 'delete:pool create:pool apply:app'],
  ['any other dependent is replaced', [pool, plain], [moved, plain], 'delete:app delete:pool create:pool create:app'],
  ['a reader waits for a later round', [pool, reader], [moved, reader], 'delete:pool create:pool'],
  ['a replacement is held back', [pool, guest], [moved, guest], '', { onImmutable: 'warn' }],
  ['a replacement is asked for', [pool], [pool], 'delete:pool create:pool', { replace: ['pool'] }],
  ['everything is undeployed', [pool, guest], [], 'delete:app delete:pool', { destroy: true }],
])('%s', async (_, before, after, operations, options) => {
  expect(namesOf(inOrder((await planned(before, after, options)).tasks)).join(' ')).toBe(operations);
});

test('each operation waits for what the rules name, and for nothing else', async () => {
  const { tasks } = await planned([pool, guest, 'old: Plain'], [moved, guest, 'new: Plain']);
  const awaited = (task: Task) => namesOf([...reachable(task.after, ({ after }) => after)]).sort();
  const working = tasks.filter((task) => namesOf([task]).length > 0);
  expect(Object.fromEntries(working.map((task) => [namesOf([task]).join(), awaited(task).join(' ')]))).toEqual({
    'delete:app': '',
    'delete:old': '',
    'delete:pool': 'delete:app',
    'create:new': 'delete:app delete:old delete:pool',
    'create:pool': 'delete:app delete:old delete:pool',
    'create:app': 'create:pool delete:app delete:old delete:pool',
  });
});
