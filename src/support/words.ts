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

/** Keeps the start and the end of a long text. */
export function abridged(text: string, most: number): string {
  if (text.length <= most) return text;
  const [start, end] = [text.slice(0, most / 2), text.slice(-most / 2)];
  return `${start} … ${counted(text.length - most, 'character')} left out … ${end}`.toWellFormed();
}
