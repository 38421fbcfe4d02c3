"""Rebuilds what ships in the package: the default model and the demo clip. Not installed."""
