// What a user wants deployed, and the edits that they make to it.
import fc from 'fast-check';

export type Link = 'DependsOn' | 'Bound' | 'Watching';

export interface NodeModel {
  /** A node may require only nodes of a lower number, so there is never a cycle. */
  number: number;
  present: boolean;
  renamed: boolean;
  /**
   * A `nested` node is substituted by a topology of one node. An `external` one comes from the inventory.
   * A `machine` has no operations, and its label gives the address at which its guests' operations run.
   */
  form: 'plain' | 'nested' | 'external' | 'machine';
  mutable: boolean;
  onEdit: 'change' | 'rerun' | 'record';
  ignoresLabel: boolean;
  readsSecret: boolean;
  retries: boolean;
  size: number;
  label: number;
  /** A hosted node has one instance on each of its host's instead. */
  count: number;
  host?: number;
  links: Record<number, Link>;
  /** Whose `url` it reads, required or not. */
  reads?: number;
  check: boolean;
  batch: number;
  createsFirst: boolean;
  retain: boolean;
}

export interface Model {
  nodes: NodeModel[];
  /** The versions of the `configure` and `delete` playbooks, and of the sensitive input. */
  configure: number;
  delete: number;
  secret: number;
  /** 0 for TOSCA 1.3, and 1 for 2.0. */
  spelling: number;
  hasWorkflow: boolean;
  /** The number of the node that has `opera.protect`. */
  protects?: number;
}

const SLOTS = 5;
export const slot = fc.nat(SLOTS - 1);
const link = fc.constantFrom<Link>('Bound', 'DependsOn', 'Watching');
/** True once in so many. It shrinks to false. */
export const oneIn = (many: number) => fc.nat(many - 1).map((drawn) => drawn === many - 1);

const nodeArbitrary = fc.record({
  present: oneIn(5).map((absent) => !absent),
  form: fc.constantFrom<NodeModel['form']>(...Array<'plain'>(8).fill('plain'), 'nested', 'external', 'machine'),
  mutable: fc.boolean(),
  onEdit: fc.constantFrom<NodeModel['onEdit']>('change', 'rerun', 'record'),
  ignoresLabel: oneIn(8),
  readsSecret: oneIn(4),
  retries: oneIn(8),
  count: fc.constantFrom(1, 1, 2, 3),
  host: fc.option(slot, { nil: undefined, freq: 2 }),
  links: fc.array(fc.tuple(slot, link), { maxLength: 3 }),
  reads: fc.option(slot, { nil: undefined, freq: 2 }),
  check: fc.boolean(),
  batch: fc.constantFrom(0, 0, 1, 2),
  createsFirst: oneIn(3),
  retain: oneIn(10),
});

export const modelArbitrary: fc.Arbitrary<Model> = fc
  .record({
    nodes: fc.array(nodeArbitrary, { minLength: 2, maxLength: SLOTS }),
    hasWorkflow: oneIn(8),
    spelling: fc.nat(1),
  })
  .map(({ nodes, hasWorkflow, spelling }) =>
    tidy({
      nodes: nodes.map((node, number) => ({
        ...node,
        number,
        renamed: false,
        size: 0,
        label: 0,
        // Few nodes would be hosted on a machine by chance.
        host: node.host ?? (node.check && nodes[number - 1]?.form === 'machine' ? number - 1 : undefined),
        links: Object.fromEntries(node.links),
      })),
      configure: 0,
      delete: 0,
      secret: 0,
      spelling,
      hasWorkflow,
    }),
  );

export const editArbitrary = fc.oneof(
  { weight: 8, arbitrary: fc.record({ kind: fc.constantFrom('size', 'label'), number: slot }) },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constantFrom('present', 'rename', 'check', 'createsFirst', 'retain'),
      number: slot,
    }),
  },
  { weight: 2, arbitrary: fc.record({ kind: fc.constantFrom('count', 'batch'), number: slot, to: fc.nat(3) }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('link'), number: slot, other: slot, link }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constantFrom('unlink', 'host', 'reads'), number: slot, other: slot }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constantFrom('configure', 'delete', 'secret', 'spelling') }) },
);

export type Edit = typeof editArbitrary extends fc.Arbitrary<infer Shape> ? Shape : never;

export const nameOf = ({ number, renamed }: NodeModel) => `${renamed ? 'r' : 'n'}${number}`;
/** Whether opera builds it. */
export const isBuilt = ({ form }: NodeModel) => form === 'plain' || form === 'nested';
export const wanted = ({ nodes }: Model) => nodes.filter((node) => node.present && isBuilt(node));
export const machines = ({ nodes }: Model) => nodes.filter(({ present, form }) => present && form === 'machine');
export const addressOf = ({ number, label }: NodeModel) => `m${number}-${label}.invalid`;
export const required = (node: NodeModel) => [...Object.keys(node.links).map(Number), node.host ?? []].flat();

export function countOf({ nodes }: Model, node: NodeModel): number {
  return node.host === undefined ? node.count : countOf({ nodes } as Model, nodes[node.host]!);
}

/** Drops what would make the template invalid, or its teardown impossible. */
function tidy(model: Model): Model {
  const exists = (other: number | undefined) => model.nodes[other!]?.present === true;
  const nodes = model.nodes.map((node): NodeModel => {
    const isPlain = node.form === 'plain';
    const canHost = exists(node.host) && node.host! < node.number && model.nodes[node.host!]!.form !== 'nested';
    const host = isPlain && canHost ? node.host : undefined;
    const links = Object.entries(node.links)
      .filter(([other]) => exists(+other) && +other < node.number && +other !== host)
      // The generations of a machine share one token, so the world could not tell their bindings apart.
      .filter(([other, link]) => link !== 'Bound' || model.nodes[+other]!.form !== 'machine');
    return {
      ...node,
      host,
      links: isBuilt(node) ? Object.fromEntries(links) : {},
      reads: isPlain && exists(node.reads) && node.reads !== node.number ? node.reads : undefined,
      retain: node.retain && isPlain && host === undefined,
      ...(!isPlain && {
        count: 1,
        check: false,
        batch: 0,
        createsFirst: false,
        onEdit: 'change',
        ignoresLabel: false,
        readsSecret: false,
      }),
    };
  });
  return wanted({ ...model, nodes }).length === 0
    ? tidy({ ...model, nodes: nodes.with(0, { ...nodes[0]!, present: true, form: 'plain' }) })
    : { ...model, nodes };
}

export function edited(model: Model, edit: Edit): Model {
  if (!('number' in edit)) return { ...model, [edit.kind]: 1 - model[edit.kind] };
  const node = model.nodes[edit.number % model.nodes.length]!;
  const put = (changes: Partial<NodeModel>) =>
    tidy({ ...model, nodes: model.nodes.with(node.number, { ...node, ...changes }) });
  if (node.form === 'external') return model;
  switch (edit.kind) {
    case 'size':
    case 'label':
      return put({ [edit.kind]: 1 - node[edit.kind] });
    case 'present':
      return node.present && isBuilt(node) && wanted(model).length === 1 ? model : put({ present: !node.present });
    case 'check':
    case 'createsFirst':
    case 'retain':
      return put({ [edit.kind]: !node[edit.kind] });
    case 'rename':
      return put({ renamed: true });
    case 'count':
      return put({ count: Math.max(1, edit.to) });
    case 'batch':
      return put({ batch: edit.to });
    case 'link':
      return put({ links: { ...node.links, [edit.other]: edit.link } });
    case 'unlink':
      return put({ links: Object.fromEntries(Object.entries(node.links).filter(([other]) => +other !== edit.other)) });
    case 'host':
    case 'reads':
      return put({ [edit.kind]: edit.other });
  }
}
