"""Sparing a command the optional libraries that others import only because they are installed.

These are for the command line, which has its process to itself. They change no result.
"""

import sys
import warnings
from importlib import import_module
from typing import Any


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


def skip_html_parsers() -> None:
    """Load Beautiful Soup, which only decodes text here, without its selectors and parsers."""
    _import_without(["bs4"], ["soupsieve", "lxml", "html5lib"])


def skip_data_frames() -> None:
    """Load pyogrio and folium without pandas. pyogrio can then read, but write no data frame."""
    _import_without(["pyogrio", "folium"], ["geopandas", "pandas", "pyarrow"])
