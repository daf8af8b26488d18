"""The recipe of the bundled pipelines. `tools/build_pipelines.py` runs it."""
