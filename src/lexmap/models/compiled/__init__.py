"""Small models' inference on a CPU, as compiled loops.

At width 128 a PyTorch call takes longer than the arithmetic in it, and a BLAS packs its weights
again at every call. Here a whole pass is one call, on weights that were packed once, and free of
the interpreter lock. The PyTorch modules are the plain twins, and tests hold the two equal.
"""
