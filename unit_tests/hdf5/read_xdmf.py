#!/usr/bin/env python3
"""Has the given unit_tests write a checkpoint with XDMF, and opens it with h5py and with the reader of ParaView."""

import os
import subprocess
import sys
import tempfile

import h5py
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

with tempfile.TemporaryDirectory() as folder:
    command = [sys.argv[1], "--gtest_filter=*.XdmfKeepsNamesAsText", "--gtest_brief=1"]
    subprocess.run(command, env=os.environ | {"WEFT_TEST_KEEP": folder}, check=True)
    number = np.arange(5)
    positions = number[:, None] + np.array([0, 0.25, 0.5])
    with h5py.File(f"{folder}/a & b.h5") as file:
        assert file.attrs["title"] == "Ångström"
        np.testing.assert_array_equal(file['<"cells">/v'], positions)

    reader = vtkXdmfReader()
    reader.SetFileName(f"{folder}/a & b.xdmf")
    reader.Update()
    grid = reader.GetOutputDataObject(0)
    assert (reader.GetGridName(0), grid.GetNumberOfCells()) == ('<"cells">', 5)
    np.testing.assert_array_equal(vtk_to_numpy(grid.GetPoints().GetData()), positions)
    np.testing.assert_array_equal(vtk_to_numpy(grid.GetPointData().GetArray("species")), number % 2)
    np.testing.assert_array_equal(vtk_to_numpy(grid.GetPointData().GetArray("alive")), 1 - number % 2)
