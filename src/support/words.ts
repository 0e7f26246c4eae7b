const MOST_LISTED = 20;

/** `1 target`, `2 targets`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Joins the first items of a list, and counts the rest. */
export function listed(items: readonly string[], separator = ', '): string {
  const rest = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join(separator) + (rest > 0 ? `${separator}and ${rest} more` : '');
}
