import { isCollection, isPair, isScalar, parseAllDocuments } from 'yaml';

/** Spares the parser the many texts that cannot be a map or a list. */
const MAY_BE_COLLECTION = /[[{]|:\s|^\s*-\s/m;

/** The string values, at any depth, of a text that holds JSON or YAML. Other text has none. */
export function stringLeavesOf(text: string): string[] {
  if (!MAY_BE_COLLECTION.test(text)) return [];
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, logLevel: 'silent' });
  const nodes: unknown[] = documents
    .filter(({ errors }) => errors.length === 0)
    .map(({ contents }) => contents)
    .filter(isCollection);
  const leaves: string[] = [];
  for (const node of nodes) {
    if (isCollection(node)) for (const item of node.items) nodes.push(isPair(item) ? item.value : item);
    else if (isScalar(node) && typeof node.value === 'string') leaves.push(node.value);
  }
  return leaves;
}
