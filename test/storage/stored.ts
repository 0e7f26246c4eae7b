import { cpSync } from 'node:fs';
import { scratchProject, type Project } from '../support/project.js';

/** A project that holds one of the fixtures' templates, and one of the stored states as its `.opera`. */
export function projectWithState(fixture: string, template = 'template'): Project {
  const project = scratchProject();
  cpSync(new URL(`fixtures/${template}`, import.meta.url), project.root, { recursive: true });
  cpSync(new URL(`fixtures/${fixture}`, import.meta.url), project.path('.opera'), { recursive: true });
  return project;
}
