"""The layers of one request. Made on the main thread, it touches no layer afterwards."""

from __future__ import annotations

import shutil
import uuid
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Optional

from qgis.core import (
    QgsFeatureSource,
    QgsProject,
    QgsUnitTypes,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
    QgsVectorLayerSelectedFeatureSource,
)
from qgis.PyQt.QtCore import QDir

from geoai_qgis.plugin.layers import outline
from geoai_qgis.plugin.layers.active import why_unusable
from geoai_qgis.plugin.layers.choices import Part, choices_of, description_of
from geoai_qgis.plugin.layers.databases import Database
from geoai_qgis.plugin.layers.features import Features
from geoai_qgis.plugin.layers.versions import changes_unseen, digest, selection_version, version_of
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host
from geoai_qgis.protocol.layers import Extent, LayerSpec, Project, RowsWanted, Source
from geoai_qgis.protocol.sources import file_version
from geoai_qgis.protocol.text import tr

_SELECTION = "#selection"


def source_layer_id(spec_id: str) -> str:
    """The id in the project of the layer behind a spec or an input, which may be its selection."""
    return spec_id.removesuffix(_SELECTION)


class Snapshot:
    def __init__(self, layers: Iterable[QgsVectorLayer], project: Optional[QgsProject]) -> None:
        self.project = _setting(project) if project else Project()
        self._features = {features.spec.id: features for layer in layers for features in _inputs(layer)}
        self._folder = Path(QDir.tempPath()) / f"geoai-rows-{uuid.uuid4().hex}"
        self._remove_folder = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    @classmethod
    def of_sources(
        cls, sources: Iterable[tuple[str, QgsFeatureSource, Optional[QgsVectorLayer]]], project: Optional[QgsProject]
    ) -> Snapshot:
        """One spec for each (title, source, layer), in order. Give the layer only where the source is all of it."""
        snapshot = cls((), project)
        for title, source, layer in sources:
            features = _whole(layer) if layer is not None else _of_source(source)
            spec = replace(features.spec, title=title)
            if spec.id in snapshot._features:
                spec = replace(spec, id=uuid.uuid4().hex)
            snapshot._features[spec.id] = replace(features, spec=spec)
        return snapshot

    @property
    def specs(self) -> tuple[LayerSpec, ...]:
        return tuple(features.spec for features in self._features.values())

    def close(self) -> None:
        """Let go of the layers' sources, and remove the rows written so far."""
        self._features = {key: replace(features, source=None) for key, features in self._features.items()}
        self._remove_folder()

    def fetch_rows(self, wanted: RowsWanted, host: Host) -> Source:
        """Call it on any thread but the main one, which it would hold up."""
        features = self._features.get(wanted.layer_id)
        if features is None or features.source is None:
            raise GeoAIError(tr("This layer's rows are not available. Add the layer again."))
        if wanted.survey:
            return features.survey(host)
        path = self._folder / f"{uuid.uuid4().hex}.rows"
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            features.write(wanted, path, host)
        except OSError as error:
            path.unlink(missing_ok=True)
            message = tr(
                "A working copy of the layer cannot be written in {folder}: {reason}. "
                "Free some space there and try again.",
                folder=self._folder.parent,
                reason=error.strerror or error,
            )
            raise GeoAIError(message) from error
        return Source(str(path))


def _setting(project: QgsProject) -> Project:
    crs = project.crs()
    listed = (node.layer() for node in project.layerTreeRoot().findLayers())
    return Project(
        crs=crs.authid() or crs.toProj(),
        map_units=QgsUnitTypes.encodeUnit(crs.mapUnits()) if crs.isValid() else "",
        workspace=project.absolutePath(),
        unusable=tuple(layer.name() for layer in listed if layer is not None and why_unusable(layer)),
    )


def _inputs(layer: QgsVectorLayer) -> Iterator[Features]:
    whole, part = _whole(layer), choices_of(layer).part
    selection = _selection(layer, whole) if layer.selectedFeatureCount() else None
    if part is None:
        yield whole
    elif part.kind != "selection":
        yield _narrowed(layer, whole, part)
    elif selection is None:
        yield whole  # the choice lapses with the selection
    else:
        yield replace(
            selection,
            spec=replace(selection.spec, id=layer.id(), title=layer.name(), selection_of="", narrowed=part.text()),
        )
    if selection is not None:
        yield selection


def _whole(layer: QgsVectorLayer) -> Features:
    source, path = outline.direct_source(layer), outline.file_of(layer)
    spec = LayerSpec(
        id=layer.id(),
        title=layer.name(),
        version=version_of(layer),
        geometry=outline.geometry_of(layer.wkbType()),
        count=outline.quick_count(layer),
        fields=outline.fields_of(layer.fields(), choices_of(layer).hidden),
        crs=outline.crs_text(layer.crs()),
        extent=_extent(layer) if source and not source.where and not source.path.lower().endswith("json") else None,
        description=description_of(layer),
        source=source,
        file=path,
        volatile=changes_unseen(layer),
    )
    is_plain = not layer.vectorJoins() and not outline.virtual_fields(layer)
    return Features(
        spec,
        QgsVectorLayerFeatureSource(layer),
        database=Database.of(layer),
        signals_suffice=layer.providerType() == "memory" and is_plain,
        file=(path, path and file_version(path)),
        editing=layer.isEditable(),
    )


def _extent(layer: QgsVectorLayer) -> Optional[Extent]:
    box = layer.extent()
    return None if box.isNull() else (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())


def _selection(layer: QgsVectorLayer, whole: Features) -> Features:
    spec = replace(
        whole.spec,
        id=layer.id() + _SELECTION,
        title=tr("{layer} (selected)", layer=layer.name()),
        version=digest(whole.spec.version, selection_version(layer)),
        count=layer.selectedFeatureCount(),
        extent=None,
        selection_of=layer.id(),
        source=None,
    )
    # A few selected features are compared more quickly than their whole table is asked.
    return replace(whole, spec=spec, source=QgsVectorLayerSelectedFeatureSource(layer), database=None)


def _narrowed(layer: QgsVectorLayer, whole: Features, part: Part) -> Features:
    if part.kind == "filter":
        outline.check_filter(part.expression, layer)
    version = digest(whole.spec.version, part)
    spec = replace(whole.spec, version=version, count=-1, extent=None, source=None, narrowed=part.text())
    return replace(whole, spec=spec, part=part, context=layer.createExpressionContext())


def _of_source(source: QgsFeatureSource) -> Features:
    unique = uuid.uuid4().hex
    fields, crs = outline.fields_of(source.fields()), outline.crs_text(source.sourceCrs())
    geometry = outline.geometry_of(source.wkbType())
    return Features(LayerSpec(unique, "", unique, geometry, max(source.featureCount(), -1), fields, crs), source)
