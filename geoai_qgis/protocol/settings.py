"""The user's settings, shared by the dock, the command line and the library. They never hold a key."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional

Mode = Literal["auto", "plan", "code"]
Privacy = Literal["schema", "summary", "sample"]

LIBRARIES = ("geopandas", "pandas", "numpy", "shapely", "pyproj", "matplotlib", "folium", "contextily")


@dataclass(frozen=True)
class ModelProfile:
    name: str = "local"
    model: str = "local"  # a litellm name, `local`, or `local:<name>`
    api_base: str = ""
    auth_id: str = ""  # the key's entry in QGIS's authentication database
    may_write_code: Optional[bool] = None  # None: yes, unless it is a small embedded model
    guided: Optional[bool] = None  # choose among ready-made steps; None: only the small embedded models do
    context_tokens: Optional[int] = None
    timeout: float = 120.0  # seconds of silence from the server

    @property
    def embedded(self) -> bool:
        return self.model.partition(":")[0] == "local"

    @property
    def writes_code(self) -> bool:
        """`may_write_code`, with its default settled."""
        return not self.embedded if self.may_write_code is None else self.may_write_code


@dataclass(frozen=True)
class Limits:
    """What one run of a program may use."""

    seconds: float = 600.0
    memory_mb: int = 0  # 0: three quarters of the machine's memory
    output_mb: int = 8192


@dataclass(frozen=True)
class Settings:
    profiles: tuple[ModelProfile, ...] = (ModelProfile(),)
    active: str = "local"
    mode: Mode = "auto"
    privacy: Privacy = "summary"
    review_prompt: bool = True
    review_program: bool = True
    use_cache: bool = True
    libraries: tuple[str, ...] = LIBRARIES
    limits: Limits = Limits()
    tile_providers: tuple[str, ...] = ()  # xyzservices names or URL templates that the user has switched on
    workspace: str = ""  # empty: beside the project

    @property
    def profile(self) -> ModelProfile:
        return next((profile for profile in self.profiles if profile.name == self.active), self.profiles[0])
