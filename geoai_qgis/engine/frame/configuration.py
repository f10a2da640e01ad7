"""The library's switches. They last for this process, and lie on top of the settings that the dock also uses."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from geoai_qgis.engine import cache
from geoai_qgis.engine.context.descriptors import ADescriptor, PublicDescriptor
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.settings import Mode, ModelProfile, Privacy, Settings
from geoai_qgis.protocol.settings_file import load_settings
from geoai_qgis.protocol.text import tr

Executor = Literal["sandbox", "in_process"]


class BadArgument(GeoAIError, ValueError):
    """A function of the library was given something that it cannot use."""


@dataclass(frozen=True)
class Configuration:
    safe_mode: bool = False
    executor: Executor = "sandbox"
    descriptor: ADescriptor = field(default_factory=PublicDescriptor)
    overwrite: bool = False
    api_key: str = field(default="", repr=False)
    # None leaves these to the user's settings and the environment.
    model: str | None = None
    api_base: str | None = None
    mode: Mode | None = None
    privacy: Privacy | None = None
    cache: bool | None = None
    timeout: float | None = None
    workspace: str | os.PathLike[str] | None = None

    def settings(self) -> Settings:
        stored = load_settings()
        profile = stored.profile
        if self.model and self.model != profile.model:
            profile = ModelProfile(self.model, self.model, os.environ.get("GEOAI_API_BASE", ""))
        if self.api_base is not None:
            profile = replace(profile, api_base=self.api_base)
        return replace(
            stored,
            profiles=(profile,),
            mode=self.mode or stored.mode,
            privacy=self.privacy or stored.privacy,
            use_cache=stored.use_cache if self.cache is None else self.cache,
            limits=replace(stored.limits, seconds=self.timeout or stored.limits.seconds),
            workspace=os.path.expanduser(self.workspace or stored.workspace),
            review_prompt=False,
            review_program=False,
        )


_CHOICES = {"executor": get_args(Executor), "mode": get_args(Mode), "privacy": get_args(Privacy)}
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("safe_mode", "overwrite", "cache"), bool),
    **dict.fromkeys(("model", "api_base", "api_key", *_CHOICES), str),
    "descriptor": ADescriptor,
    "timeout": (int, float),
    "workspace": (str, os.PathLike),
}

_current = Configuration()


def current() -> Configuration:
    return _current


def configure(**options: Any) -> None:
    """Change the options that are given; `None` restores an option's default.

    safe_mode: nothing runs until `execute()`.
    executor: "sandbox", or "in_process" for live Figure and Map objects, with no protection at all.
    privacy: "schema", "summary" or "sample".
    descriptor: an `ADescriptor`, which words what a model reads of each frame.
    model, api_base, api_key: as `GEOAI_MODEL`, `GEOAI_API_BASE` and `GEOAI_API_KEY`.
    mode: "auto", "plan" or "code".
    cache: whether answers are cached.
    timeout: the seconds that one run may take.
    workspace, overwrite: where exports land, and whether they may replace a file.
    """
    global _current
    _current = replace(_current, **{name: _checked(name, value) for name, value in options.items()})


def reset_cache() -> None:
    """Forget every cached answer, the dock's and the command line's too."""
    cache.forget_all()


def _checked(name: str, value: Any) -> Any:
    if name not in _TYPES:
        raise BadArgument(
            tr("There is no option {name}. The options are: {names}.", name=name, names=", ".join(_TYPES))
        )
    if value is None:
        return getattr(Configuration(), name)
    if name == "descriptor" and isinstance(value, type) and issubclass(value, ADescriptor):
        return value()
    if name in _CHOICES and value not in _CHOICES[name]:
        raise BadArgument(tr("{name} must be one of: {choices}.", name=name, choices=", ".join(_CHOICES[name])))
    if not isinstance(value, _TYPES[name]) or (name == "timeout" and not value > 0):
        raise BadArgument(tr("{name} cannot take that value. See help(configure).", name=name))
    return value
