"""Prompt templates. A file of the same name in the user's `templates` folder takes the place of ours."""

from __future__ import annotations

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.home import home, resource_folder
from geoai_qgis.protocol.text import tr

ROLES = ("system", "user", "assistant")


def render(name: str, /, **variables: Any) -> tuple[dict[str, str], ...]:
    """The messages of the template `name`, which renders to `{"messages": [{"role", "content"}]}`."""
    file = name if name.endswith(".j2") else f"{name}.j2"
    try:
        text = _environment(_folders(), fingerprint()).get_template(file).render(variables)
        messages = tuple(
            {"role": m["role"], "content": m["content"]} for m in json.loads(text, strict=False)["messages"]
        )
        if not messages or not all(m["role"] in ROLES and isinstance(m["content"], str) for m in messages):
            raise ValueError(tr("it needs messages, each with a role and a text"))
    except (TemplateError, ValueError, KeyError, TypeError) as error:
        raise GeoAIError(
            tr(
                "The prompt template {name} cannot be used: {cause}. Correct it, or remove it from {folder}.",
                name=file,
                cause=error,
                folder=_folders()[0],
            )
        ) from None
    return messages


def fingerprint() -> str:
    """Changes whenever a prompt template does."""
    digest = hashlib.sha256()
    for folder in _folders():
        for path in sorted(folder.glob("*.j2")):
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def _folders() -> tuple[Path, Path]:
    return home() / "templates", resource_folder("templates")


@cache
def _environment(folders: tuple[Path, ...], version: str) -> SandboxedEnvironment:
    """One for each `version`, since Jinja2 would not notice a new file that hides one it has compiled."""
    # Prompts are JSON, not HTML: `tojson` does the escaping.
    return SandboxedEnvironment(
        loader=FileSystemLoader(folders, encoding="utf-8-sig"),
        undefined=StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
