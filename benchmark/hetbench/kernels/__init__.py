"""Support for kernels, the functions that Numba compiles: decorators, array layout and numerical helpers."""
