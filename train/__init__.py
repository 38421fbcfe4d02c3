"""Reads labelled video, and fits and scores AU networks. Fitting needs the `train` extra."""
