"""SciPy's own tests of the functions that weft.linalg shares with it, from its installed package."""

import pytest
from weft import linalg

# conda-forge's SciPy comes without them.
test_basic = pytest.importorskip("scipy.linalg.tests.test_basic")
test_decomp_cholesky = pytest.importorskip("scipy.linalg.tests.test_decomp_cholesky")


class AsScipy:
    @pytest.fixture(autouse=True)
    def replace_the_functions(self, monkeypatch, request):
        if request.node.get_closest_marker("xslow"):
            pytest.skip("SciPy leaves it out too: it needs 18 GB")
        raises = pytest.raises  # an error has SciPy's type, but words of its own
        monkeypatch.setattr(pytest, "raises", lambda *given, match=None, **options: raises(*given, **options))
        for module in (test_basic, test_decomp_cholesky):
            for name in set(linalg.__all__) & set(vars(module)):
                monkeypatch.setattr(module, name, getattr(linalg, name))


for module, names in {
    test_basic: ["TestSolveBanded", "TestSolveHBanded", "TestSolveTriangular"],
    test_decomp_cholesky: ["TestCholesky", "TestCholeskyBanded", "TestOverwrite", "TestChoFactor"],
}.items():
    globals().update({name: type(name, (AsScipy, getattr(module, name)), {}) for name in names})
