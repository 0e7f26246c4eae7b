/** The replaced nodes whose successors come first, each with the node that the mark spread from, if it did. */
export type Marks = ReadonlyMap<string, string | undefined>;
