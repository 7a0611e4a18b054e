#!/usr/bin/env python3
"""Writes h5py.h5, which checkpoint_test.cpp reads. Needs h5py.

Never write version_1.h5 again: weft must keep reading it as it is.
"""

from pathlib import Path

import h5py  # type: ignore[import-not-found]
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
