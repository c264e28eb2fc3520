"""Benchmarks, run by `./dev bench`. Each is a module with `run(runs)`, listed in `__main__`."""
