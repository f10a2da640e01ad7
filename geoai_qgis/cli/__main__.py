"""`python -m geoai_qgis.cli` is the `geoai-qgis` command."""

from geoai_qgis.cli.main import main

raise SystemExit(main())
