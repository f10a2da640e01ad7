"""The `geoai-qgis` command."""
