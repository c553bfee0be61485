"""Handing data and drawings to typst. Words go as JSON strings, so none is read as markup."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

import typst

from siteanalysis.render.paper.canvas import Paper, Text, font_folder, legible
from siteanalysis.render.paper.svg import hex_color, svg_of


def _set_text(text: Text, height_in: float) -> list[Any]:
    x, y = text.start
    look = [text.size_pt, text.weight.replace("normal", "regular"), text.style]
    return [x, height_in - y, -text.rotation, *look, hex_color(text.color), text.words]


@contextmanager
def compiler_of(template: str, data: dict[str, Any]) -> Iterator[typst.Compiler]:
    """Yield a compiler of a template, for data that may hold a `Paper` or a date anywhere."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def as_json(value: Paper | date) -> dict[str, Any]:
            if isinstance(value, date):
                return {"year": value.year, "month": value.month, "day": value.day}
            path = folder / f"{len(list(folder.iterdir()))}.svg"
            path.write_bytes(svg_of(value))
            texts = [_set_text(text, value.height_in) for text in value.texts]
            size = {"width": value.width_in, "height": value.height_in}
            return size | {"file": path.name, "texts": texts}

        (folder / "data.json").write_text(json.dumps(data, default=as_json), encoding="utf-8")
        for name in (template, "paper.typ"):
            source = files("siteanalysis.render").joinpath("templates", name)
            (folder / name).write_bytes(source.read_bytes())
        # Only fonts that come with the libraries are used, so that every machine agrees.
        yield typst.Compiler(
            str(folder / template), font_paths=[str(font_folder())], ignore_system_fonts=True
        )


def pdf_of(papers: list[Paper], title: str, day: date) -> bytes:
    """Return papers as pages of their own sizes."""
    with compiler_of("pages.typ", {"title": legible(title), "day": day, "pages": papers}) as job:
        made = job.compile()
    assert isinstance(made, bytes)
    return made


def png_of(paper: Paper) -> bytes:
    """Return a paper as a picture about 1,000 pixels wide."""
    with compiler_of("pages.typ", {"title": "", "day": None, "pages": [paper]}) as job:
        made = job.compile(format="png", ppi=1000 / paper.width_in)
    assert isinstance(made, bytes)
    return made
