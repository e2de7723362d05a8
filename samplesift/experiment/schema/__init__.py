"""The config file's schema. Field descriptions become the config reference."""
