"""The module server, which is sent to hosts and runs there. It may use only the standard library of Python 3.8."""
