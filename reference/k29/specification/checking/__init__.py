"""The checks of a parsed trace, from its moves alone."""
