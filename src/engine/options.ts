import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { ExecutionEvent } from '../executor/events.js';
import type { OperationRunner } from '../executor/runner.js';
import type { InputLayer } from '../loader/request.js';
import type { OnImmutable } from '../planner/change.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import type { StateStore } from '../storage/store.js';
import type { StoreAddress } from '../stores/open.js';
import type { Plain } from '../values/plain.js';
import type { Configuration } from './config/configuration.js';
import type { PlanReport } from './plan-report.js';

export type OperaEvent =
  | ExecutionEvent
  /** The plan that is about to run. */
  | { readonly type: 'plan'; readonly plan: PlanReport }
  | { readonly type: 'message'; readonly text: string }
  | { readonly type: 'debug'; readonly text: string };

/** @internal What a command uses in place of the store and the runner that its options name. */
export interface Backends {
  readonly openStore?: (where: StoreAddress) => Promise<StateStore>;
  /** The command closes it. */
  readonly runner?: OperationRunner & { warmUp(): void };
}

/** @internal One input that the configuration takes from a command or from another deployment. */
export interface InputSource {
  readonly name: string;
  /** Names it in messages. */
  readonly from: string;
  /** Adds what it reads to `secrets`, and keeps them out of its errors. */
  read(secrets: KnownSecrets): Promise<InputLayer>;
}

export interface CommonOptions {
  /** @internal */
  readonly backends?: Backends;
  /** Read for `OPERA_*` settings and passed on to operations. Default: `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  /** One of the environments of the working folder's `opera.config.yaml`. Default: `OPERA_ENV`. */
  readonly environment?: string;
  /** @internal That file, as `configure` has read it. */
  readonly config?: Configuration;
  /** @internal */
  readonly sources?: readonly InputSource[];
  readonly onEvent?: (event: OperaEvent) => void;
  /** @internal Once a template is loaded, is given a way to tell which inputs hold no secret. */
  readonly onInputs?: (isShowable: (name: string) => boolean) => void;
}

export interface StateOptions extends CommonOptions {
  /** The state folder, which must exist. Default: `.opera`, made when it is needed. */
  readonly instancePath?: string;
  /** A PostgreSQL URL, in place of a folder. Default: `OPERA_STATE_URL`. */
  readonly stateUrl?: string;
  /** Default: `OPERA_DEPLOYMENT`, else `default`. */
  readonly deployment?: string;
  /** Default: `OPERA_PASSPHRASE`. */
  readonly passphrase?: string;
}

export interface WriteOptions extends StateOptions {
  /** Seconds to wait for another writer. Default: 0. */
  readonly lockTimeout?: number;
  /** Starts nothing new, and waits for running operations. */
  readonly signal?: AbortSignal;
  /** Also stops running operations. */
  readonly forceSignal?: AbortSignal;
  /** Asked before a risky step. Without it, the answer is yes. */
  readonly confirm?: (question: Question) => Promise<boolean>;
}

export interface Question {
  readonly text: string;
  /** Set when the risk is that this plan destroys something. */
  readonly plan?: PlanReport;
}

export interface RunOptions extends WriteOptions {
  /** Default: `OPERA_WORKERS`, else 1. */
  readonly workers?: number;
  /** Keeps the folder of an operation that fails. A warning names it. */
  readonly keepWorkdir?: boolean;
}

export interface KeepGoingOptions {
  /** After a failure, goes on with all that does not depend on the failed instance. */
  readonly keepGoing?: boolean;
}

export interface InputOptions {
  /** YAML or JSON files, later ones overriding earlier ones. Together they replace the stored inputs. */
  readonly inputFiles?: readonly (string | { readonly name: string; readonly content: Uint8Array })[];
  /** Single inputs as a user would type them, read by their declared type. They override files and stored inputs. */
  readonly inputTexts?: Readonly<Record<string, string | undefined>>;
  /** Single inputs as data. They override all others. */
  readonly inputs?: Readonly<Record<string, Plain | undefined>>;
}

export interface TemplateOptions extends InputOptions {
  /** A file, folder or CSAR. Default: the one that is deployed. */
  readonly template?: string;
  readonly substitutes?: readonly string[];
  readonly inventory?: string;
  /** Folders in which TOSCA 2.0 profiles are sought, before those of `OPERA_PROFILE_PATH`. */
  readonly profilePaths?: readonly string[];
  /** A deployment stays lenient until it is given `strict`. */
  readonly lenient?: boolean;
  readonly strict?: boolean;
  readonly allowDangling?: boolean;
  readonly offline?: boolean;
  /** Default: `OPERA_INPUTS_JINJA`, else the stored choice. */
  readonly inputsJinja?: boolean;
}

export interface SteeringOptions {
  readonly targets?: readonly string[];
  /** Nodes whose changes stay pending, with those that cannot be made without them. */
  readonly exclude?: readonly string[];
  readonly replace?: readonly string[];
  readonly onImmutable?: OnImmutable;
}

export function steeringOf({ targets, exclude, replace, onImmutable }: SteeringOptions): SteeringOptions {
  return { targets, exclude, replace, onImmutable };
}

export const environmentOf = (options: CommonOptions): NodeJS.ProcessEnv => options.env ?? process.env;

/** Unset if the deployed template is meant. */
export const templateOf = (options: TemplateOptions & CommonOptions): string | undefined =>
  options.template ?? options.config?.template;

export const passphraseOf = (options: StateOptions): string | undefined =>
  options.passphrase || environmentOf(options).OPERA_PASSPHRASE || undefined;

export function say(options: CommonOptions, text: string): void {
  options.onEvent?.({ type: 'message', text });
}

export function warn(options: CommonOptions, diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) options.onEvent?.({ type: 'warning', diagnostic });
}
