"""A lazy handle on a layer. What it reads is kept by version, for every conversation in the process."""

from __future__ import annotations

import re
import threading
from collections import OrderedDict
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from geoai_qgis.engine.layers import converted
from geoai_qgis.engine.layers.columns import engine_name
from geoai_qgis.engine.layers.converted import Conversion
from geoai_qgis.engine.layers.frames import open_table, read_arrow
from geoai_qgis.engine.layers.memory import TooLarge, allowed_bytes, row_bytes
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.layers.reader import GEOMETRY, Reader, Rows, field_names
from geoai_qgis.engine.layers.statistics import describe
from geoai_qgis.protocol.answers import Finding
from geoai_qgis.protocol.host import Host, Progress
from geoai_qgis.protocol.layers import GEOMETRY_KIND, ID_COLUMN, LayerSpec, Needs, RowsWanted
from geoai_qgis.protocol.sources import source_lost
from geoai_qgis.protocol.text import tr

#: Up to this many features a layer is read whole, once. A larger one is described from a sample and read as needed.
WHOLE = 100_000
SAMPLE = 20_000
_MOST_DESCRIBED = 128
_EVERYTHING = Needs()
_DATE = re.compile(r"\s*\d{4}[-/]\d")


@dataclass(frozen=True)
class _Description:
    version: str
    profile: Profile
    row_bytes: dict[str, float]


_lock = threading.Lock()
_described: OrderedDict[tuple[str, str], _Description] = OrderedDict()


class Layer:
    def __init__(self, name: str, spec: LayerSpec, reader: Reader, selection_of: str = "") -> None:
        self.name, self.title, self.id, self.version = name, spec.title, spec.id, spec.version
        self.findings: tuple[Finding, ...] = ()  # about the rows last handed out: what could not be kept
        self.path = spec.file or (spec.source.path if spec.source else "")  # the file that it comes from, if any
        self._spec, self._reader, self._selection_of = spec, reader, selection_of
        self._surveyed, self._is_counted = False, spec.count < 0

    def profile(self, host: Host) -> Profile:
        profile = self._description(host).profile
        known = {engine_name(field.name): field for field in self._spec.fields}
        fields = tuple(
            replace(field, alias=said.alias, comment=said.comment, hidden=said.hidden)
            if (said := known.get(field.name))
            else field
            for field in profile.fields
        )
        return replace(
            profile,
            name=self.name,
            title=self.title,
            description=self._spec.description,
            selection_of=self._selection_of,
            fields=fields,
        )

    def arrow(self, host: Host, needs: Needs = _EVERYTHING, *, memory_mb: int = 0) -> Path:
        """An Arrow file with at least what is needed. Raises `TooLarge` if that would not fit in `memory_mb`."""
        if self._spec.volatile:
            self._survey(host)
        description = self._description(host)
        profile = description.profile
        needs = _settled(needs, profile) if profile.sampled else _EVERYTHING
        self._check_size(description, needs, host, allowed_bytes(memory_mb))
        conversion = self._convert(needs, host)
        self.findings = conversion.findings + self._notes(conversion, profile)
        return conversion.path

    def frame(self, host: Host) -> pd.DataFrame:
        return read_arrow(self.arrow(host))

    def _survey(self, host: Host) -> None:
        """Once a request, settle the count and the version of a layer for which QGIS could not give them at once."""
        if not self._surveyed and (survey := self._reader.survey(host)):
            self._spec = replace(self._spec, count=survey.count)
            self.version = self._spec.version + survey.stamp
        self._surveyed = True

    def _description(self, host: Host) -> _Description:
        key = self.id, self._spec.version
        with _lock:
            description = _described.get(key)
        # A sample makes no claim to be exact, so it is not worth a survey to learn that it is a little old.
        if description is None or (self._spec.volatile and not description.profile.sampled):
            self._survey(host)
        if description is None or (self._surveyed and description.version != self.version):
            description = self._describe(host)
        with _lock:
            _described[key] = description
            _described.move_to_end(key)
            if len(_described) > _MOST_DESCRIBED:
                _described.popitem(last=False)
        return description

    def _describe(self, host: Host) -> _Description:
        host.progress(Progress("describe", tr("Describing {layer}", layer=self.title)))
        count = self._spec.count
        if 0 <= count <= WHOLE:
            table, sampled = open_table(self._convert(_EVERYTHING, host).path), False
        else:
            limit = SAMPLE if count > 0 else WHOLE
            rows = self._reader.read(RowsWanted(self.id, limit=limit), host)
            table, sampled = rows.table, rows.table.num_rows < count or rows.table.num_rows == limit
            if not sampled:
                converted.keep(self.id, self.version, (), rows)
        return _Description(self.version, describe(self._spec, table, sampled=sampled), row_bytes(table))

    def _check_size(self, description: _Description, needs: Needs, host: Host, allowed: float) -> None:
        sizes = description.row_bytes
        row = sum(size for name, size in sizes.items() if needs.fields is None or name in (*needs.fields, GEOMETRY))
        count = description.profile.count
        if row * count > allowed and needs.where:
            keys = Needs(tuple(condition.field for condition in needs.where), needs.where)
            count = self._reader.read(RowsWanted(self.id, keys, geometry=False), host).table.num_rows
        if row * count > allowed:
            raise TooLarge(self._spec, row * count, allowed)

    def _convert(self, needs: Needs, host: Host) -> Conversion:
        found = converted.find(self.id, self.version, needs.where)
        for conversion in found:
            if needs.fields is None or conversion.fields.issuperset(needs.fields):
                return conversion
        host.progress(Progress("describe", tr("Reading {layer}", layer=self.title)))
        if found and (wider := self._widen(found[0], needs.fields or (), host)):
            return wider
        rows = self._reader.read(RowsWanted(self.id, needs), host)
        whole = rows.table.num_rows == self._spec.count
        # A database that breaks off just stops sending rows. A second count tells that from rows deleted meanwhile.
        if self._is_counted and not needs.where and rows.table.num_rows < self._spec.count:
            again = self._reader.survey(host)
            if again and rows.table.num_rows < again.count:
                raise source_lost(self.title)
        rows = replace(rows, table=rows.table.replace_schema_metadata({GEOMETRY_KIND: self._spec.geometry}))
        return converted.keep(self.id, self.version, () if whole else needs.where, rows)

    def _widen(self, old: Conversion, fields: tuple[str, ...], host: Host) -> Conversion | None:
        """Add the missing fields to an earlier conversion, so that its geometry is not read again."""
        missing = Needs(tuple(name for name in fields if name not in old.fields), old.where)
        more = self._reader.read(RowsWanted(self.id, missing, geometry=False), host)
        table = open_table(old.path)
        if not table[ID_COLUMN].equals(more.table[ID_COLUMN]):
            return None
        for name in field_names(more.table):
            table = table.append_column(name, more.table[name])
        order = [engine_name(field.name) for field in self._spec.fields] + [ID_COLUMN, GEOMETRY]
        table = table.select([name for name in order if name in table.column_names])
        return converted.keep(self.id, self.version, old.where, Rows(table, old.findings + more.findings))

    def _notes(self, conversion: Conversion, profile: Profile) -> tuple[Finding, ...]:
        notes = []
        if self._spec.narrowed:
            message = tr("Only a part of {layer} was used: {part}.", layer=self.title, part=self._spec.narrowed)
            notes.append(Finding("narrowed", "note", message))
        if conversion.where and conversion.rows < profile.count:
            message = tr(
                "Only the features of {layer} that could pass the filter were read: {read} of {count}.",
                layer=self.title,
                count=profile.count,
                read=conversion.rows,
            )
            notes.append(Finding("filtered_at_source", "note", message))
        return tuple(notes)


def _settled(needs: Needs, profile: Profile) -> Needs:
    """The fields by their exact names, and the conditions that a source may test."""
    wanted = {name.lower() for name in (*(needs.fields or ()), *(condition.field for condition in needs.where))}
    fields = [field for field in profile.fields if needs.fields is None or field.name.lower() in wanted]
    # A plan reads text such as 2024-05-01 as a date, which "last month" can equal.
    dates = {field.name for field in fields if any(_DATE.match(str(value)) for value in field.values[:100])}
    return Needs(tuple(field.name for field in fields), tuple(test for test in needs.where if test.field not in dates))
