import { resolve } from 'node:path';
import { lacksEnvironment, readConfiguration } from '../engine/config/configuration.js';
import { inputSource } from '../engine/config/input-source.js';
import {
  environmentOf,
  type CommonOptions,
  type RunOptions,
  type SteeringOptions,
  type TemplateOptions,
} from '../engine/options.js';

type Configurable = RunOptions & TemplateOptions & SteeringOptions;

/**
 * Lays the working folder's configuration file under a command's options and their variables.
 * The template, inputs, sources and store stay in `config`, for the commands that want them.
 */
export async function configure<Options extends CommonOptions>(options: Options): Promise<Options> {
  const given: Configurable = options;
  const env = environmentOf(options);
  const config = await readConfiguration('.', options.environment ?? (env.OPERA_ENV || undefined));
  if (!config) return options;
  const variables = {
    OPERA_SSH_USER: config.sshUser,
    OPERA_SSH_IDENTITY_FILE: config.sshIdentityFile && resolve(config.sshIdentityFile),
    OPERA_SSH_HOST_KEY_CHECKING: config.sshHostKeyChecking?.toString(),
  };
  const unset = Object.entries(variables).filter(([name, value]) => value !== undefined && !env[name]);
  const lenient = env.OPERA_LENIENT ? undefined : config.lenient;
  const filled: Configurable = {
    config,
    sources: lacksEnvironment(config)
      ? []
      : config.sources.map(([name, entry]) => inputSource(name, entry, config, given)),
    env: { ...env, ...Object.fromEntries(unset) },
    workers: given.workers ?? (env.OPERA_WORKERS ? undefined : config.workers),
    inputsJinja: given.inputsJinja ?? (env.OPERA_INPUTS_JINJA ? undefined : config.inputsJinja),
    lockTimeout: given.lockTimeout ?? config.lockTimeout,
    substitutes: given.substitutes ?? config.substitutes,
    profilePaths: given.profilePaths ?? config.profilePaths,
    inventory: given.inventory ?? config.inventory,
    lenient: given.lenient ?? lenient,
    strict: given.strict ?? (!given.lenient && lenient === false),
    allowDangling: given.allowDangling ?? config.allowDangling,
    offline: given.offline ?? config.offline,
    onImmutable: given.onImmutable ?? config.onImmutable,
  };
  return { ...options, ...filled };
}
