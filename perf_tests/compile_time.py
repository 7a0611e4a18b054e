#!/usr/bin/env python3
"""Compares the time to compile a file that calls symm with that of a file that only includes Kokkos."""

import argparse
import json
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

KOKKOS_ALONE = "#include <Kokkos_Core.hpp>\n"
CALLS_SYMM = """#include <weft/blas.hpp>
using Matrix = Kokkos::View<double**>;
void multiply(const Matrix& a, const Matrix& b, const Matrix& c) {
  weft::blas::symm(Kokkos::DefaultExecutionSpace(), weft::blas::Side::Left, weft::blas::Uplo::Lower, 1, a, b, 0, c);
}
"""


def command_in(build: Path) -> list[str]:
    """What the build runs to compile weft's BLAS, with Kokkos's launcher."""
    entries = json.loads((build / "compile_commands.json").read_text())
    command = shlex.split(next(e["command"] for e in entries if e["file"].endswith("blas/src/frame/matmul.cpp")))
    output = command[command.index("-o") + 1]
    lines = subprocess.check_output(["ninja", "-C", build, "-t", "commands", output], text=True).splitlines()
    words = shlex.split(lines[-1])
    return words[: words.index("-MD")]


def seconds_to_compile(compiler: list[str], code: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file.cpp").write_text(code)
        start = time.perf_counter()
        subprocess.run([*compiler, "-c", "file.cpp", "-o", "file.o"], cwd=folder, check=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder of ./run")
    build = parser.parse_args().build
    try:
        compiler = command_in(build)
    except (OSError, StopIteration):
        parser.error(f"{build} is not a build folder of weft with its BLAS")
    turns = [[seconds_to_compile(compiler, code) for code in (KOKKOS_ALONE, CALLS_SYMM)] for _ in range(3)]
    kokkos, symm = map(min, zip(*turns, strict=True))
    print(f"Kokkos alone {kokkos:.2f} s, with symm {symm:.2f} s: {symm / kokkos:.2f} x")


if __name__ == "__main__":
    main()
