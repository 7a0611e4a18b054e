#!/usr/bin/env python3
"""Holds the sources to the rules of docs/architecture.md: what may include what, and which names may stand where."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAY_USE = {
    "core": {"core"},
    "algorithms": {"core", "algorithms"},
    "particles": {"core", "algorithms", "particles"},
    "blas": {"core", "blas"},
    "lapack": {"core", "blas", "lapack"},
    "mpi": {"core", "algorithms", "particles", "mpi", "hdf5"},
    "hdf5": {"core", "hdf5"},
}
# Which kinds of file each kind may include. Any file may include a generic one.
MAY_INCLUDE = {
    "generic": set(),
    "host": {"host"},
    "device": {"device"},
    "gpu": {"device", "gpu"},
    "vendor": {"vendor", "gpu"},
    "frame": {"host", "device", "gpu", "vendor"},
}
UMBRELLA = Path("algorithms/include/weft/weft.hpp")
CHOOSE_THE_LAUNCH = {Path("core/include/weft/detail/exec", name) for name in ("loops.hpp", "device_teams.hpp")}
NAMES_CUDA = re.compile(
    r"\w*(?:cuda|cublas)\w*|__(?:global|device|shared|sync|shfl|ballot|noinline)\w*|\bvolatile \w+\s*[*&]",
    re.IGNORECASE,
)
# A user's macro could replace such a name.
IN_CAPITALS = re.compile(r"\b(?!WEFT_|KOKKOS_|MPI_|APPLY\b|INT(?:32|64)_MAX\b|HIP\b|SYCL\b)[A-Z][A-Z0-9_]*\b")


def kind_of(path: Path) -> str:
    if path in CHOOSE_THE_LAUNCH or path.stem == "frame":
        return "frame"
    return next((part for part in path.parts if part in MAY_INCLUDE), "generic")


def included_by(path: Path, text: str) -> Iterator[Path]:
    for name in re.findall(r'#include [<"](.*)[>"]', text):
        folders = [*(Path(module, "include") for module in MAY_USE), Path()]
        yield from (folder / name for folder in folders if (ROOT / folder / name).is_file())


def faults_of(path: Path) -> Iterator[str]:
    text = (ROOT / path).read_text()
    kind = kind_of(path)
    for other in included_by(path, text):
        if other.parts[0] not in MAY_USE[path.parts[0]] and path != UMBRELLA:
            yield f"{path} is in a library that may not use {other}"
        if kind_of(other) not in {"generic", "frame", *MAY_INCLUDE[kind]}:
            yield f"{path} is {kind} code, and may not include {other}"
    code = re.sub(r'//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|\'.\'', "", text)
    if "/src/" in text and "include" in path.parts:
        yield f"{path} is installed, and may not include a private header"
    if not (kind == "vendor" or "hopper" in path.parts or (kind, path.parts[0]) == ("gpu", "core")):
        yield from (f"{path} is {kind} code, and may not name {name}" for name in set(NAMES_CUDA.findall(code)))
    if "include" in path.parts:
        code = re.sub(r"#include.*", "", code)
        yield from (f"{path} is installed, and may not name {name}" for name in set(IN_CAPITALS.findall(code)))


def clashes(paths: list[Path]) -> Iterator[str]:
    """Two types of one name in one namespace may never meet in a file, and the linker then mixes up their functions."""
    seen: dict[tuple[str, str], Path] = {}
    for path in paths:
        text = re.sub(
            r"^namespace \{$.*?^\}  // namespace$", "", (ROOT / path).read_text(), flags=re.DOTALL | re.MULTILINE
        )
        namespace = path.parts[0] if path.parts[0] in ("blas", "lapack") else "weft"
        for name in re.findall(r"^(?:struct|class) (?:alignas\(.*\) )?(\w+)(?: :.*)? \{", text, re.MULTILINE):
            first = seen.setdefault((namespace, name), path)
            if first != path:
                yield f"{path} and {first} each define a type {name}"


def stray_choosers() -> Iterator[str]:
    """A file that sees a chooser but not its tuned paths makes a generic copy of it, which the linker may keep."""
    for path in (ROOT / "python/src").rglob("*.?pp"):
        if path.name != "derivative.cpp" and re.search(r'#include "\w+/src/', path.read_text()):
            yield f"{path.relative_to(ROOT)} calls the libraries' tasks, and may not include their private headers"


def main() -> int:
    paths = sorted(path.relative_to(ROOT) for module in MAY_USE for path in (ROOT / module).rglob("*.?pp"))
    faults = [fault for path in paths for fault in faults_of(path)] + [*clashes(paths), *stray_choosers()]
    print(*faults, f"{len(paths)} files, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
