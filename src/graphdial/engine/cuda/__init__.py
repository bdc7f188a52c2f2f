"""The samplers and the solver on a GPU, with the CPU's rules and random streams, and so its edges.

A kernel here is a `formula` that does one thread's work and never waits for another thread.
Output is sized by running it twice: once to count, and once to write. Only `gpu` imports CUDA's
libraries, so the rest also runs on any other `Device`, such as a loop on the CPU.
"""
