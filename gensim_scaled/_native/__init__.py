"""The Cython modules: text, batches, CPU detection and one kernel per instruction set."""
