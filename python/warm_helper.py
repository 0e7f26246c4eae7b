"""Imports Ansible once, then runs each requested playbook in a fresh fork. Its argument is ansible-playbook's path."""

import os
import sys

import opera_host  # noqa: F401 (found only while this folder is on the search path)
from opera_warm.server import serve

if __name__ == "__main__":
    # As it is when ansible-playbook itself is the script.
    sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[1]))
    serve(sys.argv[1])
