import { expect, test } from 'vitest';
import { suspectPlaybook } from '../../src/source/playbook.js';

const suspect = (text: string) => suspectPlaybook('play.yaml', Buffer.from(text));

test.each([
  ['an open quote', '- a: 1\n- b: "open'],
  ['a bare template', '- a: 1\n- msg: {{ x }}\n'],
  ['a colon in text', '- a: 1\n- name: one: two\n'],
  ['an unknown tag', '- a: 1\n- b: !secret x\n'],
  ['an unknown alias', '- a: 1\n- b: *.txt\n'],
  ['a second document', '- a: 1\n---\n- b: 2\n'],
  ['a tab', '- a: 1\n-\tb: 2\n'],
])('%s is found on its line', (_, text) => {
  expect(suspect(text)).toMatchObject({ code: 'yaml-syntax', location: { file: 'play.yaml', line: 2 } });
});

test("Ansible's own YAML raises no suspicion", () => {
  const text =
    '\ufeff---\r\n- &a { a: !unsafe "{{", a: yes }\r\n- <<: *a\r\n  b: !vault |\r\n    $ANSIBLE_VAULT\r\n  c: !!str 0755\r\n...\r\n';
  expect(suspect(text)).toBeUndefined();
});
