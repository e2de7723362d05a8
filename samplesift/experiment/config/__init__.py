"""Config files: their YAML and their schema. Field descriptions become the config reference."""
