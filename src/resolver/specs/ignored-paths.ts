import type { TreeNode } from '../../syntax/tree.js';
import { ANY, childSchema, type Schema } from '../../values/schema.js';
import type { Path } from '../../values/value.js';
import { isOpaque, type Context, type NodeEntity } from '../context.js';
import type { InterfaceShape, OperationShape } from '../types/interfaces.js';
import { STRING, isCollection } from '../types/primitives.js';
import type { Declarations } from '../types/schemas.js';

const QUOTED = String.raw`"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const ITEM = new RegExp(`(?:\\[${QUOTED}\\]|[^,])+`, 'gu');
const STEP = new RegExp(`^(?:\\[(${QUOTED})\\]|\\[([^\\]]+)\\]|\\.([^.[]+))`, 'u');

/** The paths of `opera.ignore_changes`, as plans print them. A property may also go by its name alone. */
export function ignoredPaths(list: string, span: TreeNode, node: NodeEntity, { report }: Context): Path[] {
  const texts = (list.match(ITEM) ?? []).map((text) => text.trim()).filter((text) => text !== '');
  const outline = outlineOf(node);
  return texts.flatMap((text) => {
    const rest = text.startsWith('[') ? text : `.${text}`;
    const isSection = fieldAt(rest, outline) !== undefined && !fieldAt(rest, childSchema(outline, 'properties'));
    const found = walk(isSection ? rest : `.properties${rest}`, outline);
    if ('path' in found && !(found.path[0] === 'metadata' && String(found.path[1]).startsWith('opera.')))
      return [found.path];
    const hint =
      'path' in found || text === 'type' || text === 'host'
        ? 'The type, the host and opera.* marks cannot be ignored.'
        : (report.suggest(found.wrong, found.candidates) ??
          `Write it as 'opera plan' prints it, and a key with dots as in labels["example.org/build"].`);
    const message = `The metadata opera.ignore_changes names '${text}', which is no property or other part of ${node.label} that can be ignored.`;
    if (!isOpaque(node)) report.error(span, 'bad-metadata', message, hint);
    return [];
  });
}

/** `text` is a row of steps: `.a`, `[0]` and `["b.c"]`. */
function walk(text: string, outline: Schema): { path: Path } | { wrong: string; candidates: string[] } {
  const path: (string | number)[] = [];
  let [rest, schema] = [text, outline];
  while (rest !== '') {
    const declared = fieldAt(rest, schema);
    const [written = rest, quoted, bracketed, plain] = declared ? [`.${declared}`] : (STEP.exec(rest) ?? []);
    const step = declared ?? (quoted === undefined ? (bracketed ?? plain) : (JSON.parse(quoted) as string));
    const candidates = schema.fields?.map(({ name }) => name) ?? [];
    const isList = schema.type === 'list' || schema.type === 'range';
    const takesAnyKey = candidates.length === 0 && (isCollection(schema) || schema.type === 'any');
    if (step === undefined || !(isList ? /^\d+$/.test(step) : takesAnyKey || candidates.includes(step)))
      return { wrong: step ?? rest, candidates };
    path.push(isList ? Number(step) : step);
    [rest, schema] = [rest.slice(written.length), childSchema(schema, step)];
  }
  return { path };
}

/** The field that `text` starts with. A declared name needs no quotes, even if it holds dots. */
function fieldAt(text: string, { fields = [] }: Schema): string | undefined {
  return fields
    .map(({ name }) => name)
    .filter((name) => text.startsWith(`.${name}`) && /^$|^[.[]/.test(text.slice(name.length + 1)))
    .sort((a, b) => b.length - a.length)[0];
}

/** The parts of a node, in the shape in which plans name them. */
function outlineOf({ shape, artifacts, interfaces }: NodeEntity): Schema {
  const declared = (declarations: Declarations): Schema => each(declarations, ({ schema }) => schema);
  const slots = (owner: { properties: Declarations; attributes: Declarations }): Record<string, Schema> => ({
    properties: declared(owner.properties),
    attributes: declared(owner.attributes),
  });
  const operation = ({ inputs }: OperationShape, shared: InterfaceShape): Schema =>
    record({
      inputs: declared(new Map([...shared.inputs, ...inputs])),
      ...Object.fromEntries(['primary', 'dependencies', 'timeout', 'operation_host'].map((part) => [part, STRING])),
      outputs: ANY,
    });
  return record({
    ...slots(shape),
    capabilities: each(shape.capabilities, (capability) => record(slots(capability))),
    artifacts: each(artifacts, () => record({ deploy_path: STRING })),
    interfaces: each(interfaces, (shared) =>
      record({ operations: each(shared.operations, (it) => operation(it, shared)) }),
    ),
    metadata: { type: 'map', entry: STRING },
  });
}

/** With no members it has no parts, so that no name passes for one. */
function each<Item>(items: ReadonlyMap<string, Item>, schemaOf: (item: Item) => Schema): Schema {
  const fields = [...items].map(([name, item]) => ({ name, schema: schemaOf(item), required: false }));
  return fields.length > 0 ? { type: 'record', fields } : STRING;
}

const record = (parts: Readonly<Record<string, Schema>>): Schema =>
  each(new Map(Object.entries(parts)), (part) => part);
