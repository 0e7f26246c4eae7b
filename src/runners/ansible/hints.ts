/** What Ansible says when it cannot find something, from 2.14 to 2.20. The first that matches counts. */
const MISSING = [
  ['collection', /unable to locate collection ([\w.]+)/],
  ['collection', /(?:the role|resolve module\/action|No (?:filter|test) named) '(\w+\.\w+)\.[\w.]+'/],
  ['collection', /lookup plugin [('](\w+\.\w+)\.[\w.]+[)'] (?:was )?not found/],
  ['role', /the role '([^']+)' was not found/],
  ['module', /resolve module\/action '([^']+)'/],
  ['file', /Could not find or access '([^']+)'[^]*on the Ansible Controller/],
  ['file', /vars file (\S+) was not found|could not locate file in lookup: (\S+?)\.?(?:\s|$)/],
  ['file', /Unable to access the file '([^']+)': File not found/],
] as const;

type Kind = (typeof MISSING)[number][0];

const AS_A_PROJECT = "Or name your Ansible folder in the template's metadata, as in 'opera.ansible_project: .'";

const OUTSIDE_A_PROJECT: Readonly<Record<Kind, (name: string) => string>> = {
  collection: (name) =>
    `Check the name, and install the collection with 'ansible-galaxy collection install ${name}'. If it is your own, list 'collections' among the operation's dependencies. ${AS_A_PROJECT}`,
  role: (name) =>
    `The playbook runs apart from your roles. List the folder that holds ${name} among the operation's dependencies; it must be named 'roles'. ${AS_A_PROJECT}`,
  module: () =>
    `Check the name. If the module is your own, list 'library' among the operation's dependencies. ${AS_A_PROJECT}`,
  file: () =>
    `The playbook runs apart from your files. List the file, or its folder, among the operation's dependencies, which lie beside the playbook by their base names. ${AS_A_PROJECT}`,
};

const NOT_LEFT_OUT = 'and that .operaignore does not leave it out.';

const IN_A_PROJECT: Readonly<Record<Kind, (name: string) => string>> = {
  collection: (name) => `Check the name, and install the collection with 'ansible-galaxy collection install ${name}'.`,
  role: (name) =>
    `Check that ${name} is in the project's roles folder or roles_path, ${NOT_LEFT_OUT} Install a role of requirements.yml with ansible-galaxy.`,
  module: () => `Check the name. If the module is your own, check that it is in the project's library, ${NOT_LEFT_OUT}`,
  file: () => `The playbook runs in a copy of its project. Check that the file is inside the project, ${NOT_LEFT_OUT}`,
};

/** The way out of a failure that Ansible words like this. */
export function hintFor(message: string, isInProject = false): string | undefined {
  if (/Conditional is marked as unsafe/.test(message))
    return 'Name the variable without braces, as in "when: label != \'\'", or let Ansible expand inputs with --inputs-jinja on.';
  for (const [kind, pattern] of MISSING) {
    const name = pattern.exec(message)?.slice(1).find(Boolean);
    if (name !== undefined && !/^ansible\.(builtin|legacy)$/.test(name))
      return (isInProject ? IN_A_PROJECT : OUTSIDE_A_PROJECT)[kind](name);
  }
  return undefined;
}
