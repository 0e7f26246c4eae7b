# Two generations of an instance run side by side during a rollout, so each has a folder of its own.
app_home: "{{ folder }}/{{ tosca.id | default('app') }}-{{ opera_generation | default(1) }}"
