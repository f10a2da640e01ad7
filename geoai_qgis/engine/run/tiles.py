"""Basemap tiles for a worker. It names a provider by its number and a tile by three more, and never an address."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from urllib.parse import urlsplit

from geoai_qgis.protocol.text import tr
from geoai_qgis.protocol.wire import MEGABYTE, Message

MOST_TILES = 150
_MOST_TILE_BYTES = 2 * MEGABYTE
_MOST_ZOOM = 24
_SECONDS = 15


class Tiles:
    """The tiles of one run."""

    def __init__(self, providers: Sequence[str]) -> None:
        self._providers = providers
        self._count = 0

    @property
    def names(self) -> tuple[str, ...]:
        """What the worker may know of the providers: an address can hold a key, so only its host."""
        return tuple(urlsplit(text).hostname or "" if "://" in text else text for text in self._providers)

    def fetch(self, wanted: object) -> Message:
        """{"image": base64} or {"error": the reason, for the user}."""
        match wanted:
            case [int(place), int(zoom), int(x), int(y)] if (
                0 <= place < len(self._providers) and 0 <= zoom <= _MOST_ZOOM and 0 <= min(x, y) <= max(x, y) < 2**zoom
            ):
                self._count += 1
            case _:
                return {"error": tr("It lies outside the map, or its provider is not switched on.")}
        if self._count > MOST_TILES:
            return {"error": tr("It needs more than {count} tiles. Ask for a lower zoom level.", count=MOST_TILES)}
        try:
            return {"image": base64.b64encode(_download(self._providers[place], zoom, x, y)).decode()}
        except (OSError, ValueError, KeyError, IndexError):  # their messages would quote the address
            return {"error": tr("{name} sent no tiles. Check its address and your network.", name=self.names[place])}


def _download(provider: str, zoom: int, x: int, y: int) -> bytes:
    import requests
    import xyzservices

    if "://" in provider:
        source = xyzservices.TileProvider(name="", url=provider, attribution="")
    else:
        source = xyzservices.providers.query_name(provider)
    address, headers = source.build_url(x=x, y=y, z=zoom), {"User-Agent": "geoai-qgis"}
    # A redirect would lead to a server that the user has not switched on.
    with requests.get(address, headers=headers, timeout=_SECONDS, stream=True, allow_redirects=False) as response:
        image = b""
        for piece in response.iter_content(64 * 1024):
            image += piece
            if len(image) > _MOST_TILE_BYTES:
                raise ValueError
        if response.status_code != 200:
            raise ValueError
        return image
