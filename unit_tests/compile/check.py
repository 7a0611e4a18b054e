#!/usr/bin/env python3
"""What only a compiler can test: each header compiles alone, and each misuse fails with its one sentence.

Also checks that the code in the manual is quoted from files that are compiled.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MISUSE = Path(__file__).with_name("misuse.cpp")
# Those for a GPU need its compiler.
HEADERS = sorted(path for path in ROOT.glob("*/include/weft/**/*.hpp") if "gpu" not in path.relative_to(ROOT).parts)


def compiler_of_tests(build: Path, target: str = "unit_tests") -> list[str]:
    """The command that compiles a file of the tests, without its input and output."""
    entries = json.loads((build / "compile_commands.json").read_text())
    words = shlex.split(next(e["command"] for e in entries if f"/{target}.dir/" in e["command"]))
    return [*words[: words.index("-o")], "-fsyntax-only"]


def with_kokkos_compiled(compiler: list[str], build: Path) -> list[str]:
    """Reading Kokkos's header is most of the time of each check."""
    header = build / "kokkos.hpp"
    header.write_text("#include <Kokkos_Core.hpp>\n")
    subprocess.run([*compiler[:-1], "-x", "c++-header", header], check=True)
    return [*compiler, "-Winvalid-pch", "-include", str(header)]


def errors_of(command: list[str], source: str = "") -> list[str]:
    run = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    errors = re.findall(r"error: (.*)", run.stderr)
    return errors or ([run.stderr] if run.returncode != 0 else [])


def check_header(compiler: list[str], header: Path) -> str:
    errors = errors_of([*compiler, "-x", "c++", "-"], f'#include "{header}"')
    return f"{header.relative_to(ROOT)} does not compile alone: {errors[0]}" if errors else ""


def check_misuse(compiler: list[str], number: str, sentence: str) -> str:
    kind, _, start = sentence.partition(": ")
    command = [*compiler, "-w", f"-DCASE={number}", str(MISUSE)]
    errors = errors_of(command)
    if kind == "first":
        right = bool(errors) and f"weft: {start}" in errors[0]
    else:
        right = len(errors) == 1 and errors[0].endswith(f"weft: {sentence}") if sentence else not errors
    return "" if right else f"misuse {number} should give '{sentence}', but gives {errors[:2]}"


def check_manual() -> list[str]:
    def squeezed(code: str) -> str:
        return "".join(code.split())

    compiled = [
        squeezed(path.read_text()) for path in [*ROOT.glob("examples/*.cpp"), *ROOT.glob("*/src/frame/*"), *HEADERS]
    ]
    return [
        f"{page.relative_to(ROOT)} has code that no example, header or frame has:\n{paragraph}"
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for block in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL)
        for paragraph in block.split("\n\n")
        if not any(squeezed(paragraph) in code for code in compiled)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="an OpenMP build folder with the tests, MPI and HDF5")
    build = parser.parse_args().build
    compiler = compiler_of_tests(build)
    with_mpi = compiler_of_tests(build, "mpi_tests")
    quick = with_kokkos_compiled(compiler, build)

    def compiler_for(header: Path) -> list[str]:
        return with_mpi if header.is_relative_to(ROOT / "mpi") else quick if "detail" in header.parts else compiler

    cases = [("0", ""), *re.findall(r"CASE == (\d+) +// (.*)", MISUSE.read_text())]
    with ThreadPoolExecutor(cpu_count()) as pool:
        results = [*pool.map(lambda case: check_misuse(quick, *case), cases)]
        results += pool.map(lambda header: check_header(compiler_for(header), header), HEADERS)
    faults = [fault for fault in results + check_manual() if fault]
    print(*faults, f"{len(HEADERS)} headers, {len(cases) - 1} misuses, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
