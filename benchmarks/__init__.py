"""Measures speed, memory and agreement with other tools. Not installed."""
