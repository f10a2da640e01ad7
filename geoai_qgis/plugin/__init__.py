"""What runs inside QGIS: PyQGIS and the standard library only."""
