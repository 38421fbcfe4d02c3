"""A live run: its state, what people can do to it, and the ways its readings reach others."""
