"""Makes code that imports gensim's `Word2Vec` get ours.

The name in `gensim.models.word2vec` itself must stay: gensim's methods look it up for `super()`,
and pickle for its models. So importers of that module are handed a stand-in for it.
"""

import builtins
import contextlib
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import gensim.models

from gensim_scaled.word2vec import Word2Vec

MODULE = gensim.models.word2vec
STOCK = MODULE.Word2Vec

undo = contextlib.ExitStack()


class StandIn(ModuleType):
    """`gensim.models.word2vec`, but for one name."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__dict__":  # read by `import *`
            return vars(MODULE) | {"Word2Vec": Word2Vec}
        return Word2Vec if name == "Word2Vec" else getattr(MODULE, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(MODULE, name, value)


STAND_IN = StandIn(MODULE.__name__)


def is_foreign(module_name: object) -> bool:
    """Return whether a module belongs neither to gensim nor to us."""
    return str(module_name).partition(".")[0] not in ("gensim", "gensim_scaled")


def replace(owner: object, name: str, value: object) -> None:
    """Set an attribute until `unpatch`."""
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def patch() -> contextlib.ExitStack:
    """Make every way of importing gensim's `Word2Vec` give ours, until `unpatch`.

    Modules that have imported it already, and their subclasses of it, are switched too. The result
    is a context manager that calls `unpatch`.
    """
    unpatch()
    plain_import = builtins.__import__

    def patched_import(
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        module = plain_import(name, globals, locals, fromlist, level)
        foreign = module is MODULE and is_foreign((globals or {}).get("__name__"))
        return STAND_IN if foreign else module

    replace(builtins, "__import__", patched_import)
    replace(gensim.models, "Word2Vec", Word2Vec)
    replace(gensim.models, "word2vec", STAND_IN)
    for module_name, module in list(sys.modules.items()):
        if is_foreign(module_name) and isinstance(module, ModuleType):
            # Not vars(), which would load a module that is waiting to be imported lazily.
            for name, value in list(object.__getattribute__(module, "__dict__").items()):
                if value is STOCK or value is MODULE:
                    replace(module, name, Word2Vec if value is STOCK else STAND_IN)
    for subclass in STOCK.__subclasses__():
        if is_foreign(subclass.__module__):
            bases = tuple(Word2Vec if base is STOCK else base for base in subclass.__bases__)
            replace(subclass, "__bases__", bases)
    return undo


def unpatch() -> None:
    """Undo `patch`. Modules that were first imported while it held keep our class."""
    undo.close()
