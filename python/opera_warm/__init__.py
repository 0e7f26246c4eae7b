"""The warm helper: see docs/operations.md."""
