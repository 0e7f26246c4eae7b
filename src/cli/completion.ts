import type { Command, Option } from 'commander';
import { quote } from 'shlex';

/** What may be typed after one command. */
interface Level {
  /** Such as `opera state show`. */
  readonly path: string;
  readonly commands: readonly Command[];
  readonly options: readonly Option[];
  readonly takesFiles: boolean;
}

const PATH_NAMES = /file|folder|template|csar/;

function levelsOf(command: Command, path = command.name()): Level[] {
  const level = {
    path,
    commands: command.commands,
    options: command.createHelp().visibleOptions(command),
    takesFiles: command.registeredArguments.some((argument) => PATH_NAMES.test(argument.name())),
  };
  return [level, ...command.commands.flatMap((child) => levelsOf(child, `${path} ${child.name()}`))];
}

const spellings = ({ short, long }: Option): string[] => [short, long].filter((flag) => flag !== undefined);
const namesOf = ({ commands }: Level): string => commands.map((command) => command.name()).join(' ');
const takesPath = (option: Option): boolean => PATH_NAMES.test(/<.*>/.exec(option.flags)?.[0] ?? '');
const pathPattern = (levels: readonly Level[]): string => levels.map(({ path }) => quote(path)).join('|');

function bash(levels: readonly Level[]): string {
  const values = levels.flatMap(({ path, options }) =>
    options
      .filter((option) => option.required)
      .map((option) => {
        const pattern = spellings(option).map((flag) => quote(`${path} ${flag}`));
        const offer = takesPath(option) ? 'files=1' : `words=${quote(option.argChoices?.join(' ') ?? '')}`;
        return `    ${pattern.join('|')}) ${offer} ;;`;
      }),
  );
  const others = levels.map(
    (level) =>
      `      ${quote(level.path)}) flags=${quote(level.options.flatMap(spellings).join(' '))} ` +
      `words=${quote(namesOf(level))}${level.takesFiles ? ' files=1' : ''} ;;`,
  );
  return `# Load with: source <(opera --shell-completion bash)
_opera() {
  local level=opera current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} word flags words files
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$level $word" in ${pathPattern(levels.slice(1))}) level="$level $word" ;; esac
  done
  # bash splits --format=json into three words.
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case "$level $previous" in
${values.join('\n')}
    *) case $level in
${others.join('\n')}
    esac ;;
  esac
  if [[ $current == -* && -n $flags ]]; then words=$flags files=; fi
  COMPREPLY=()
  if [[ -n $files ]]; then
    compopt -o filenames 2>/dev/null
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$current")
  else
    COMPREPLY=($(compgen -W "$words" -- "$current"))
  fi
}
complete -F _opera opera`;
}

function zsh(levels: readonly Level[]): string {
  const functionOf = (path: string): string => `_${path.replaceAll(' ', '_')}`;
  const specsOf = (option: Option): string[] => {
    const offer = takesPath(option) ? '_files' : option.argChoices ? `(${option.argChoices.join(' ')})` : ' ';
    const help = `[${option.description.replace(/[[\]:]/g, '\\$&')}]`;
    return spellings(option).map((flag) =>
      option.required ? `*${flag}${flag === option.long ? '=' : '+'}${help}:${option.name()}:${offer}` : flag + help,
    );
  };
  const functions = levels.map(({ path, commands, options, takesFiles }) => {
    const rest =
      commands.length > 0 ? ['(-)1: :->command', '(-)*:: :->rest'] : [takesFiles ? '*:file:_files' : '*: :( )'];
    const described = commands.map((command) => quote(`${command.name()}:${command.description()}`));
    const descend = [
      '  case $state in',
      `    command) local -a names=(${described.join(' ')}); _describe command names ;;`,
      `    rest) (( $+functions[${functionOf(path)}_$words[1]] )) && ${functionOf(path)}_$words[1] ;;`,
      '  esac',
    ];
    return [
      `${functionOf(path)}() {`,
      '  local context state state_descr line; local -A opt_args',
      `  _arguments -s ${[...options.flatMap(specsOf), ...rest].map(quote).join(' \\\n    ')}`,
      ...(commands.length > 0 ? descend : []),
      '}',
    ].join('\n');
  });
  return `#compdef opera
# Load with: source <(opera --shell-completion zsh), or save as _opera in a folder of $fpath
${functions.join('\n')}
if [[ $funcstack[1] == _opera ]]; then _opera "$@"; else compdef _opera opera; fi`;
}

function fish(levels: readonly Level[]): string {
  const rules = levels.flatMap(({ path, commands, options, takesFiles }) => {
    const start = `complete -c opera -n "__opera_at ${path}"`;
    const flag = (option: Option): string =>
      [
        start,
        ...(option.short ? [`-s ${option.short.slice(1)}`] : []),
        `-l ${option.name()}`,
        ...(option.required ? [takesPath(option) ? '-r -F' : '-x'] : []),
        ...(option.argChoices ? [`-a ${quote(option.argChoices.join(' '))}`] : []),
        `-d ${quote(option.description)}`,
      ].join(' ');
    return [
      ...(takesFiles ? [] : [`${start} -f`]),
      ...commands.map((command) => `${start} -a ${command.name()} -d ${quote(command.description())}`),
      ...options.map(flag),
    ];
  });
  return `# Load with: opera --shell-completion fish | source
function __opera_at
  set -l level opera
  for word in (commandline -opc)[2..-1]
    contains -- "$level $word" ${levels.map(({ path }) => quote(path)).join(' ')}; and set level "$level $word"
  end
  test "$level" = "$argv"
end
${rules.join('\n')}`;
}

/** tcsh's rules cannot tell commands apart, so each flag is offered after every command. */
function tcsh(levels: readonly Level[]): string {
  const options = levels.flatMap((level) => level.options);
  const choices = new Map<string, Set<string>>();
  for (const { long, argChoices } of options)
    if (long && argChoices) choices.set(long, new Set([...(choices.get(long) ?? []), ...argChoices]));
  const rules = [
    `c/--/(${[...new Set(options.map((option) => option.name()))].join(' ')})/`,
    ...[...choices].map(([flag, words]) => `n/${flag}/(${[...words].join(' ')})/`),
    ...levels
      .filter(({ commands }) => commands.length > 0)
      .map((level, index) => `${index === 0 ? 'p/1' : `n/${level.path.split(' ').at(-1)}`}/(${namesOf(level)})/`),
  ];
  return `complete opera ${rules.map(quote).join(' ')}`;
}

const SHELLS = { bash, zsh, fish, tcsh };

export type Shell = keyof typeof SHELLS;

export function completionScript(program: Command, shell: Shell): string {
  return SHELLS[shell](levelsOf(program));
}
