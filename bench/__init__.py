"""Benchmarks, run by `./dev bench`. Each is a module with `run(effort)`, listed in `__main__`."""
