"""Fits AU networks. Needs the `train` extra."""
