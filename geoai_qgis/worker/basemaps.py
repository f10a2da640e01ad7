"""contextily with no network: tiles come from the engine, and only from providers that the user has switched on."""

from __future__ import annotations

import base64
import contextlib
import inspect
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from geoai_qgis.operations.account import note
from geoai_qgis.protocol.jobs import Job
from geoai_qgis.protocol.text import tr
from geoai_qgis.protocol.wire import Message

FetchTile = Callable[[int, int, int, int], Message]  # the provider's place in the job's list, zoom, x, y


class NoTiles(Exception):
    """The message is the reason, for the user."""


@contextlib.contextmanager
def served_by(job: Job, fetch: FetchTile) -> Iterator[None]:
    if "contextily" not in job.code:  # importing it takes a second
        yield
        return
    import contextily

    draw, assemble = contextily.add_basemap, contextily.bounds2img

    def bounds2img(*arguments: Any, **options: Any) -> Any:
        given = inspect.signature(assemble).bind(*arguments, **options).arguments
        source = _provider(given.get("source"), job.tile_providers)
        return assemble(**{**given, "source": source, "n_connections": 1, "use_cache": False})

    def add_basemap(*arguments: Any, **options: Any) -> None:
        given = inspect.signature(draw).bind(*arguments, **options)
        try:
            given.arguments["source"] = _provider(given.arguments.get("source"), job.tile_providers)
            draw(*given.args, **given.kwargs)
        except NoTiles as reason:
            message = tr("The figure is drawn without a basemap. {reason}", reason=reason)
            note("no_basemap", message)

    replacements = [
        (contextily, "add_basemap", add_basemap),
        (contextily.plotting, "add_basemap", add_basemap),
        (contextily, "bounds2img", bounds2img),
        (contextily.plotting, "bounds2img", bounds2img),
        (contextily.tile, "bounds2img", bounds2img),
        (contextily.tile, "_fetch_tile", lambda address, *_, **__: _tile(address, fetch)),
    ]
    with contextlib.ExitStack() as restore:
        for module, name, replacement in replacements:
            restore.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, replacement)
        yield


def _provider(wanted: Any, switched_on: tuple[str, ...]) -> Any:
    """The provider that the code names if it is switched on, or else the first that is."""
    import xyzservices

    if not switched_on:
        raise NoTiles(tr("No tile provider is switched on in GeoAI's options."))
    if isinstance(wanted, dict) and str(wanted.get("url")).startswith("engine:"):
        return wanted
    name = str(wanted.get("name") if isinstance(wanted, dict) else wanted)
    keys = [re.sub(r"[\W_]", "", text).lower() for text in (*switched_on, name)]
    place = keys.index(keys[-1]) if keys[-1] in keys[:-1] else 0
    if wanted is not None and keys[-1] not in keys[:-1]:
        message = tr(
            "The code asked for a basemap that is not switched on, so {name} is used.", name=switched_on[place]
        )
        note("other_basemap", message)
    try:
        known = xyzservices.providers.query_name(switched_on[place])
    except ValueError:
        known = {"name": switched_on[place], "attribution": "", "max_zoom": 19}
    return xyzservices.TileProvider({**known, "url": f"engine:{place}/{{z}}/{{x}}/{{y}}", "apikey": "", "key": ""})


def _tile(address: str, fetch: FetchTile) -> np.ndarray:
    from PIL import Image

    reply = fetch(*map(int, address.removeprefix("engine:").split("/")))
    if "image" not in reply:
        raise NoTiles(reply.get("error", ""))
    try:
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(reply["image"]))).convert("RGBA"))
    except OSError:
        raise NoTiles(tr("The tile provider sent something that is not a picture.")) from None
