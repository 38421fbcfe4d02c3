"""Cleans noisy labels on stills. Needs the `clean` extra, and loads no torch.

Weakly supervised clustering (WSC) is from Zhao, Chu and Martinez, CVPR 2018.
"""
