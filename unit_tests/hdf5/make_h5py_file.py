#!/usr/bin/env python3
"""Writes h5py.h5 and shared.h5, which the tests read. Needs h5py.

Never write version_1.h5 again: weft must keep reading it as it is.
"""

from pathlib import Path

import h5py
import numpy as np

number = np.arange(3)
FIELDS = {
    "alive": number % 2 == 0,
    "v": number[:, None] + np.array([0, 0.25, 0.5]),
    "species": (number % 2).astype("u1"),
    "m": (number[:, None, None] * np.array([[1, -1, 2], [3, 4, 5]])).astype("f4"),
    "phase": (number + 1j * (1 - number)).astype("c8"),
}
SPECIES = h5py.enum_dtype({"electron": 0, "ion": 1}, basetype="u1")

with h5py.File(Path(__file__).with_name("h5py.h5"), "w", libver="v108") as file:
    file.attrs["note"] = "kept by a save"
    file["shortcut"] = h5py.SoftLink("/packed")
    for name, values in FIELDS.items():
        file[name] = values
        swapped = values.astype(SPECIES if name == "species" else values.dtype.newbyteorder(">"))
        file.create_dataset(f"packed/{name}", data=swapped, compression="gzip", shuffle=True)
        file.create_dataset(f"lzf/{name}", data=np.zeros((300, *values.shape[1:]), values.dtype), compression="lzf")
        file[f"ragged/{name}"] = values[:2] if name == "m" else values
        file[f"wider/{name}"] = values.astype("f8") if name == "m" else values
        file.create_dataset(f"hollow/{name}", (2**50, *values.shape[1:]), values.dtype, chunks=True)
    file.create_group("later").attrs["weft_format"] = 2

# What users keep beside their records.
with h5py.File(Path(__file__).with_name("shared.h5"), "w", userblock_size=512) as file:
    ordered = file.create_group("ordered", track_order=True)
    for k in range(9):
        ordered.attrs[f"note {9 - k}"] = f"text {k}"
    file["mesh/axis"] = np.arange(4.0)
    file["mesh/axis"].make_scale("axis")
    file["mesh/density"] = np.ones(4)
    file["mesh/density"].dims[0].attach_scale(file["mesh/axis"])
    file["density"] = file["mesh/density"]
    file.create_dataset("log", (1,), h5py.string_dtype(), maxshape=(None,), chunks=(4,), fillvalue="none")

    for group in ("run", "scaled", "first"):
        file[f"{group}/x"] = np.array([1.0, 2, 3])
    file["run"].attrs["time"] = 2.5
    file["run/x"].attrs["units"] = "metres"
    file["run/history"] = np.arange(50)
    file["scaled/number"] = number
    file["scaled/number"].make_scale()
    file["scaled/x"].dims[0].attach_scale(file["scaled/number"])
    file["second/x"] = file["first/x"]
    file["latest"] = h5py.SoftLink("/run")
    file["elsewhere"] = h5py.ExternalLink("other.h5", "/")

    for group, count, sources in (
        ("joined", 6, [("rank0.h5", "part/x"), ("rank1.h5", "part/x")]),
        ("hollow", 2**40, [(".", "run/x")]),
        ("circular", 3, [(".", "circular/x")]),
    ):
        layout = h5py.VirtualLayout((count,), "f8")
        for k, (path, name) in enumerate(sources):
            layout[3 * k : 3 * k + 3] = h5py.VirtualSource(path, name, (3,))
        file.create_virtual_dataset(f"{group}/x", layout)
    file["signed/letter"] = np.array([65, -56], "i1")
    file["unsigned/letter"] = np.array([65, 200], "u1")
