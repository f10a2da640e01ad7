"""Measuring a model: a suite of requests with known answers, put through the same path as the dock."""
