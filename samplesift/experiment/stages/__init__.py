"""The stages of a run, one package each. `engine.stages` says what a package holds."""
