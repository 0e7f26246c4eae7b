/** The settings of an `ansible.cfg`, as `section.key`. */
export type AnsibleConfig = ReadonlyMap<string, string>;

/**
 * Reads the dialect of Python's `configparser`, which libraries for INI files do not: `:` for `=`, values that go on
 * over indented lines, and `#` as text inside a value. Ansible itself reports a malformed file.
 */
export function parseAnsibleConfig(content: Uint8Array): AnsibleConfig {
  const settings = new Map<string, string>();
  let section = '';
  let last: { name: string; indent: number } | undefined;
  for (const line of new TextDecoder().decode(content).split(/\r?\n/)) {
    const text = line.replace(/^\s*#.*|(^|\s);.*/, '').trim();
    const indent = line.search(/\S/);
    if (text === '') continue;
    if (last && indent > last.indent) {
      settings.set(last.name, `${settings.get(last.name)}\n${text}`.trim());
      continue;
    }
    const header = /^\[(.+)\]/.exec(text);
    const pair = header ? undefined : /^(.*?)\s*[=:]\s*(.*)$/.exec(text);
    section = header?.[1] ?? section;
    last = pair ? { name: `${section}.${pair[1]!.toLowerCase()}`, indent } : undefined;
    if (last) settings.set(last.name, pair![2]!.replace(/^(["'])(.*)\1$/, '$2'));
  }
  return settings;
}

/** The parts of a setting that lists several things. */
export function listed(setting: string | undefined, separator: ':' | ','): string[] {
  return (setting ?? '')
    .split(separator)
    .map((part) => part.trim())
    .filter((part) => part !== '');
}
