"""The model card's figures: the check sets, their labels, and the scoring."""
