"""Moves the face in a real photo, which gives real skin with an exact change of intensity.

Places on a face are in the frontal plane of the ICT head: centimetres, x to the picture's right,
y up. The eyes are at (3.15, 3.4), the nose's base at (0, -1.2) and the lip corners at (2.5, -3.5).
"""
