"""Tables as people have them, read into typed columns. docs/tables.md states the rules."""
