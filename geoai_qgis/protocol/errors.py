"""The errors that users see."""

from __future__ import annotations


class GeoAIError(Exception):
    """A fault whose translated message names the cause and the way out."""


class Stopped(GeoAIError):
    """The user pressed Stop, or declined at a review stage."""
