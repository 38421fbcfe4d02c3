"""Knowledge-based semi-supervised training (KBSS), from peak and valley labels alone.

Zhang, Dong, Hu and Ji, "Weakly-supervised Deep Convolutional Neural Network Learning for Facial
Action Unit Intensity Estimation", CVPR 2018. Equation numbers are the paper's.
"""
