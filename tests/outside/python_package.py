"""The Python package of the build, without a wheel."""

import shutil
import subprocess

from scripts.dev.paths import BUILD, ROOT, tool


def install_package(site):
    """`venvs.nanobind()` can import it with the result as PYTHONPATH."""
    shutil.copytree(ROOT / "api" / "python" / "rulec", site / "rulec")
    install = [tool("cmake"), "--install", BUILD, "--component", "python", "--prefix", site]
    subprocess.run(install, check=True, capture_output=True)
    return site
