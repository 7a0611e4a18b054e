"""Makes ordinary functions of the compiled routines, which `pickle` and `inspect` do not know."""

from collections.abc import Callable
from functools import wraps
from typing import Any


def _forward(prototype: Callable[..., object], routine: Callable[..., object]) -> Callable[..., object]:
    @wraps(prototype)
    def function(*positional: object, **keywords: object) -> object:
        return routine(*positional, **keywords)

    return function


def _publish_in(namespace: dict[str, Any]) -> None:
    routines = {name: found for name, found in namespace.items() if hasattr(found, "__nb_signature__")}
    signatures = [routine.__nb_signature__[0] for routine in routines.values()]
    prototypes: dict[str, Any] = {"__name__": namespace["__name__"]}
    exec("from __future__ import annotations\n" + "".join(f"{line}: ...\n" for line, *_ in signatures), prototypes)
    for (name, routine), (_, text, *_) in zip(routines.items(), signatures, strict=True):
        prototypes[name].__doc__ = text
        namespace[name] = _forward(prototypes[name], routine)


def publish(*namespaces: dict[str, Any]) -> None:
    """Replaces each compiled routine that these modules have imported."""
    for namespace in namespaces:
        _publish_in(namespace)
