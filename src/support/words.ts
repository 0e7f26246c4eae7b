const MOST_LISTED = 20;

/** `1 target`, `2 targets`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Joins the first items of a list, and counts the rest. */
export function listed(items: readonly string[], separator = ', ', most = MOST_LISTED): string {
  const rest = items.length - most;
  return items.slice(0, most).join(separator) + (rest > 0 ? ` and ${rest} more` : '');
}
