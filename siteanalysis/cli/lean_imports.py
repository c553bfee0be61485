"""Sparing a command the optional libraries that others import only because they are installed.

This is only for a command that has its process to itself. It changes no result.
"""

import sys
import warnings
from importlib import import_module
from typing import Any

# These read and write no data frame through pyogrio.
_WITHOUT_PANDAS = {"site", "watershed", "design", "report"}


def _import_without(wanted: list[str], optional: list[str]) -> None:
    """Import some modules as if others were not installed. Those can still be imported later."""
    modules: dict[str, Any] = sys.modules
    if any(name in modules for name in optional):
        return
    modules.update(dict.fromkeys(optional))
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            for name in wanted:
                import_module(name)
    finally:
        for name in optional:
            del modules[name]


def spare_imports(arguments: list[str]) -> None:
    """Load Beautiful Soup without its selectors and parsers and, where it can be, no pandas."""
    if not arguments or {"--help", "--version"} & set(arguments):
        return
    _import_without(["bs4"], ["soupsieve", "lxml", "html5lib"])
    if arguments[0] in _WITHOUT_PANDAS:
        _import_without(["pyogrio", "folium"], ["geopandas", "pandas", "pyarrow"])
