"""A script gets its inputs as environment variables, with lists and maps in JSON."""

import json
import os
import sqlite3

os.makedirs(os.path.dirname(os.environ["path"]), exist_ok=True)
with sqlite3.connect(os.environ["path"]) as database:
    database.execute("CREATE TABLE IF NOT EXISTS products (name TEXT PRIMARY KEY)")
    for name in json.loads(os.environ["products"]):
        database.execute("INSERT OR IGNORE INTO products VALUES (?)", [name])
