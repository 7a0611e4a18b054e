"""SciPy's own tests of the functions that weft.linalg shares with it, from its installed package."""

import pytest
from weft import linalg

# conda-forge's SciPy comes without them.
test_basic = pytest.importorskip("scipy.linalg.tests.test_basic")
test_decomp_cholesky = pytest.importorskip("scipy.linalg.tests.test_decomp_cholesky")


def raises_in_own_words(*given, match=None, raises=pytest.raises, **options):
    """Two of SciPy's errors have other words in weft. Any other pattern must match as it is."""
    own = {"Expected a square matrix": "must have the shape", "Internal potrf return info": "is not positive definite"}
    if match is not None:
        options["match"] = next((ours for theirs, ours in own.items() if match.startswith(theirs)), match)
    return raises(*given, **options)


class AsScipy:
    @pytest.fixture(autouse=True)
    def replace_the_functions(self, monkeypatch, request):
        if request.node.get_closest_marker("xslow"):
            pytest.skip("SciPy leaves it out too: it needs 18 GB")
        monkeypatch.setattr(pytest, "raises", raises_in_own_words)
        for module in (test_basic, test_decomp_cholesky):
            for name in set(linalg.__all__) & set(vars(module)):
                monkeypatch.setattr(module, name, getattr(linalg, name))


for module, names in {
    test_basic: ["TestSolveBanded", "TestSolveHBanded", "TestSolveTriangular"],
    test_decomp_cholesky: ["TestCholesky", "TestCholeskyBanded", "TestOverwrite", "TestChoFactor"],
}.items():
    globals().update({name: type(name, (AsScipy, getattr(module, name)), {}) for name in names})
