/** The settings of a working folder. It is never part of a template. */
export const CONFIG_FILE = 'opera.config.yaml';

/** The local state folder of an environment, or of a folder that has none. */
export const defaultStateFolder = (environment?: string): string =>
  environment === undefined ? '.opera' : `.opera-${environment}`;
