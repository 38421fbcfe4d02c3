"""Takes many files to their curves: what to do, one file's work, and where that work runs."""
