"""Ansible's side of the module server, whose own code is in opera_host. See docs/operations.md."""
