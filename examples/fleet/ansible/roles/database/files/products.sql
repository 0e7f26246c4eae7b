CREATE TABLE IF NOT EXISTS products (name TEXT PRIMARY KEY);
INSERT OR IGNORE INTO products VALUES ('apples'), ('bread'), ('cheese');
