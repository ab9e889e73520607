"""sympy derives the kernels and constants, and each is compared with the code that ships."""
