"""Loads LanceDB without the client for remote catalogues, which a local folder never uses."""

import sys
from importlib.util import find_spec, module_from_spec

_CLIENT = "lance_namespace_urllib3_client"


def defer_remote_client() -> None:
    """Puts off the package's `__init__` until a name is asked of it, as `importlib.util.LazyLoader` would.

    That `__init__` builds a validator for every remote call, which takes longer than the rest of LanceDB. LanceDB
    imports only the package's `models`, but that is enough to set `LazyLoader` off.
    """
    if _CLIENT in sys.modules or (spec := find_spec(_CLIENT)) is None or (loader := spec.loader) is None:
        return
    package = module_from_spec(spec)

    def load(name: str) -> object:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = load
    sys.modules.setdefault(_CLIENT, package)
