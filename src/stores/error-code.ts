/** The `code` of an error from Node or PostgreSQL, or ''. */
export function codeOf(thrown: unknown): string {
  return thrown instanceof Object && 'code' in thrown ? String(thrown.code) : '';
}
