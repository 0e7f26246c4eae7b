#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.greetings import GREETING

module = AnsibleModule({"who": {}, "password": {"no_log": True}})
module.exit_json(msg=f"{GREETING}, {module.params['who']}: {module.params['password']}")
