#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

try:
    from added import VALUE
except ImportError:
    VALUE = None
AnsibleModule({}).exit_json(value=VALUE)
