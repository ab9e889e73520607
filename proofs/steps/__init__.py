"""z3, on the package's own step functions. A check's parameters are its real variables."""
