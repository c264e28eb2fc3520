"""A conda client in a few lines, for machines that have none: rattler_install.py PREFIX SPEC..."""

import asyncio
import sys

import rattler


async def install(prefix: str, *specs: str) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
