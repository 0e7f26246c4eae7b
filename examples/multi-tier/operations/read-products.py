"""A script reports its outputs as name=value lines in the file that OPERA_OUTPUTS names."""

import json
import os
import sqlite3

rows = sqlite3.connect(os.environ["path"]).execute("SELECT name FROM products ORDER BY name")
with open(os.environ["OPERA_OUTPUTS"], "a") as outputs:
    print("products=" + json.dumps([name for (name,) in rows]), file=outputs)
