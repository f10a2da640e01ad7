"""Checks of an answer against the request."""
