"""Compiling: the only code that touches Numba's internals and LLVM."""
