"""Python source from templates. Whatever came from a user, a layer or a model goes in as a literal."""

from __future__ import annotations

import json
from functools import partial
from typing import Any

import jinja2

from geoai_qgis.engine.plans.names import literal
from geoai_qgis.protocol.answers import Answer, Program
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import resource_folder
from geoai_qgis.protocol.text import tr


def program_of(answer: Answer) -> Program:
    if answer.program is None or not answer.succeeded:
        raise GeoAIError(tr("This request has no result, so there is nothing to keep. Ask it another way first."))
    return answer.program


def escaped(text: str) -> str:
    """`text` as it stands between triple quotes of either kind, with its lines kept."""
    shown = "".join(c if c == "\n" or (c.isprintable() and c != "\\") else repr(c)[1:-1] for c in text)
    return shown.replace("'''", "\\'\\'\\'").replace('"""', '\\"\\"\\"')


def block(code: str) -> str:
    """Code as a string that reads, and can be edited, as the code itself.

    Only ASCII code gets a raw string, so that a script's other letters can always be swapped for their escapes.
    """
    code = code.strip("\n")
    if code.isascii() and "'''" not in code and code.replace("\n", "").isprintable():
        return f"r'''\n{code}\n'''"
    return f"'''\n{escaped(code)}\n'''"


def render(name: str, /, **variables: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource_folder("templates") / "export"),
        autoescape=jinja2.select_autoescape(),  # none of these is HTML
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        literal=literal, block=block, escaped=escaped, json=partial(json.dumps, ensure_ascii=False)
    )
    return environment.get_template(f"{name}.py.j2").render(**variables)
