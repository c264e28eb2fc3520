"""The commands of ./dev. They run on the system's Python, 3.9 or later, with its standard library alone."""
