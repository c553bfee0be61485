"""Paths as a site or study file gives them."""

import os
from pathlib import Path


def relative_text(path: Path, folder: Path) -> str:
    """Return a path from a folder, with slashes. One on another drive or share is given whole."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return path.resolve().as_posix()
