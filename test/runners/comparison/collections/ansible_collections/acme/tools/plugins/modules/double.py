#!/usr/bin/python
import pkgutil

from ansible.module_utils.basic import AnsibleModule

from .. import module_utils
from ..module_utils.factors import FACTOR

module = AnsibleModule({"number": {"type": "int"}})
listed = [found.name for found in pkgutil.iter_modules(module_utils.__path__)]
module.exit_json(doubled=module.params["number"] * FACTOR, listed=listed)
