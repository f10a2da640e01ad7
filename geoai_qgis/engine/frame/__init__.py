"""The Python library: `GeoDataFrameAI` and what it returns."""
