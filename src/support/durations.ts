/** The seconds in a time such as `30`, `30s`, `5m` or `1h`. Unset if the text is no time. */
export function secondsIn(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text);
  return match ? Number(match[1]) * (match[2] === 'h' ? 3600 : match[2] === 'm' ? 60 : 1) : undefined;
}
