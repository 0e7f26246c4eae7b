/** Lays stored JSON beside the types in `v1.ts`, to find which of their optional members it uses. */
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

export type Holder = Record<string, unknown>;

const PATH = fileURLToPath(new URL('../../src/storage/format/v1.ts', import.meta.url));
const program = ts.createProgram([PATH], { strict: true, lib: ['lib.es5.d.ts'], types: [] });
const checker = program.getTypeChecker();
const source = program.getSourceFile(PATH)!;

/** Such as `owed, line 212`, as several types have members of one name. */
function labelOf(member: ts.PropertySignature): string {
  return `${member.name.getText()}, line ${source.getLineAndCharacterOfPosition(member.getStart()).line + 1}`;
}

const isOptional = (node: ts.Node | undefined): node is ts.PropertySignature =>
  node !== undefined && ts.isPropertySignature(node) && node.questionToken !== undefined;

export function optionalMembers(node: ts.Node = source): string[] {
  return [...(isOptional(node) ? [labelOf(node)] : []), ...node.getChildren().flatMap((it) => optionalMembers(it))];
}

export class MemberUses {
  /** By label, each optional member that was found, with the objects that have it. */
  readonly found = new Map<string, { name: string; holders: Set<Holder> }>();

  constructor(private readonly readPart: (hash: string) => unknown[]) {}

  /** Throws if `data` has a member that the type does not. */
  add(typeName: string, data: unknown): void {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(source)!);
    this.visit(checker.getDeclaredTypeOfSymbol(exported.find(({ name }) => name === typeName)!), data);
  }

  private visit(declared: ts.Type, data: unknown): void {
    if (typeof data !== 'object') return;
    const type = variantOf(checker.getNonNullableType(declared), data as Holder);
    if (Array.isArray(data)) {
      const items = checker.getTypeArguments(type as ts.TypeReference);
      return data.forEach((item, index) => this.visit(items[checker.isTupleType(type) ? index : 0]!, item));
    }
    if (type.getStringIndexType()) return;
    for (const name of Object.keys(data!)) this.visitMember(type, data as Holder, name);
  }

  private visitMember(type: ts.Type, holder: Holder, name: string): void {
    const member = type.getProperty(name);
    if (!member) throw new Error(`${checker.typeToString(type)} has no member '${name}'`);
    if (isOptional(member.valueDeclaration)) {
      const label = labelOf(member.valueDeclaration);
      this.found.set(label, { name, holders: (this.found.get(label)?.holders ?? new Set<Holder>()).add(holder) });
    }
    const [memberType, value] = [checker.getTypeOfSymbol(member), holder[name]];
    if (name === 'tree') this.visit(memberType, this.readPart(value as string));
    else if (name !== 'schema' || typeof value !== 'string') this.visit(memberType, value);
    else for (const row of this.readPart(value)) this.visit(memberType, row);
  }
}

/** Every union of objects is told apart by `kind`. */
function variantOf(type: ts.Type, { kind }: Holder): ts.Type {
  if (!type.isUnion()) return type;
  const tag = checker.getStringLiteralType(kind as string);
  return type.types.find((it) => checker.isTypeAssignableTo(tag, checker.getTypeOfSymbol(it.getProperty('kind')!)))!;
}
