"""Operations that bring two layers' rows together. None multiplies rows unless asked to."""

from __future__ import annotations

from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd

from geoai_qgis.operations.account import doubt, name_of, note
from geoai_qgis.operations.columns import (
    attributes,
    blanks,
    column,
    folded,
    has_geometry,
    nullable,
    parsed_numbers,
    with_fields_of,
)
from geoai_qgis.operations.definition import LAYER, NUMERIC, OTHER, ROWS, Parameter, Shape, choice
from geoai_qgis.operations.geometries import dimension_of, kept_where, new_layer, sound_geometries, stored_geometries
from geoai_qgis.operations.pairs import marked, meeting, shares
from geoai_qgis.operations.planes import comparable, in_crs_of
from geoai_qgis.operations.projection import same_crs
from geoai_qgis.operations.registry import operation
from geoai_qgis.operations.shapes import Args, Shapes, both_fields, plus
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.text import mark, tr, trn

OTHER_ROWS = Parameter("other", "layer")


def _join_gives(shapes: Shapes, args: Args) -> Shape:
    layer, other = shapes["layer"], shapes["other"]
    joined = plus(layer, *(item for item in other.fields if item[0] != args["other_key"]))
    return joined if layer.kind == "layer" else replace(joined, kind=other.kind, geometry=other.geometry)


@operation(
    ROWS, OTHER_ROWS, Parameter("key", "field"), Parameter("other_key", "field", of="other"),
    summary="Add to each row the fields of the row of other with the same key. Rows with no match stay.",
    says=mark("Join {other} to {layer} where {other_key} matches {key}"),
    example="Attach the inspection results to the bridges by their ID",
    gives=_join_gives,
)  # fmt: skip
def join(layer: pd.DataFrame, other: pd.DataFrame, key: str, other_key: str) -> pd.DataFrame:
    ours, theirs = column(layer, key), column(other, other_key)
    found, repeated = matching_rows(ours, theirs)
    table = attributes(other).drop(columns=theirs.name)
    names = {"layer": name_of(layer), "other": name_of(other)}
    if len(layer) and len(other) and (found < 0).all():
        advice = "The join matched no row. Choose key fields that hold the same kind of value."
        doubt("no_match", tr("No row of {layer} has a match in {other}. Check the key fields.", **names), advice)
    elif unmatched := int((found < 0).sum()):
        note(
            "unmatched",
            trn(
                "{count} row of {layer} has no match in {other}.",
                "{count} rows of {layer} have no match in {other}.",
                unmatched,
                **names,
            ),
        )
    if repeated.any() and len(other[repeated].astype("string").drop_duplicates()) > theirs[repeated].nunique():
        advice = "The key is not unique in other. Group other by its key first, or swap layer and other."
        doubt("repeated_keys", tr("{other} has several rows for one key; only the first was joined.", **names), advice)
    joined = with_fields_of(layer, table, found)
    if has_geometry(other) and not has_geometry(layer):
        return new_layer(joined, np.append(stored_geometries(other), np.array(None))[found], other)
    return joined


def matching_rows(ours: pd.Series, theirs: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The position of each key's first match or -1, and which of `theirs` share a key that was matched."""
    keys = [
        values.mask(blanks(values)) if not pd.api.types.is_numeric_dtype(values) else values
        for values in (ours, theirs)
    ]
    numeric = [pd.api.types.is_numeric_dtype(values) for values in keys]
    if any(numeric):
        keys = [parsed_numbers(values).convert_dtypes() for values in keys]
        if not all(numeric):
            note("key_types", tr("One key is text and the other a number; they were matched as numbers."))

    def look_up(sought: pd.Series, known: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        codes = pd.factorize(pd.concat([known, sought], ignore_index=True))[0]  # a blank gets -1
        known_codes, sought_codes = codes[: len(known)], codes[len(known) :]
        first = np.full(len(codes) + 1, -1)
        first[known_codes[::-1]] = np.arange(len(known))[::-1]
        first[-1] = -1
        shared = pd.Series(known_codes).duplicated(keep=False).to_numpy() & (known_codes >= 0)
        return first[sought_codes], shared & np.isin(known_codes, sought_codes) if shared.any() else shared

    found, repeated = look_up(*keys)
    if not any(numeric) and (found < 0).any():
        loose, also_repeated = look_up(*map(folded, keys))
        if count := int(((found < 0) & (loose >= 0)).sum()):
            note(
                "key_types",
                trn(
                    "{count} key matched only when case and outer spaces were ignored.",
                    "{count} keys matched only when case and outer spaces were ignored.",
                    count,
                ),
            )
            return np.where(found < 0, loose, found), repeated | also_repeated
    return found, repeated


@operation(
    LAYER, OTHER, choice("matches", "one", "every"),
    summary="Add the fields of the feature of other that each one meets (the largest overlap), or a row for every one.",
    says=mark("Join {other} to {layer} by location, taking {matches}"),
    example="Tag each crash with its police district",
    gives=both_fields,
)  # fmt: skip
def spatial_join(layer: gpd.GeoDataFrame, other: gpd.GeoDataFrame, matches: str = "one") -> gpd.GeoDataFrame:
    ours, theirs = comparable(layer, other)
    left, right = meeting(ours, theirs)
    names = {"layer": name_of(layer), "other": name_of(other)}
    hits = np.bincount(left, minlength=len(layer))
    alone, several = np.flatnonzero(hits == 0), int((hits > 1).sum())
    if len(alone):
        note(
            "unmatched",
            trn(
                "{count} row of {layer} has no match in {other}.",
                "{count} rows of {layer} have no match in {other}.",
                len(alone),
                **names,
            ),
        )
    if matches == "every":
        left, right = np.concatenate([left, alone]), np.concatenate([right, np.full(len(alone), -1)])
        order = np.argsort(left, kind="stable")
        if several:
            note(
                "rule",
                trn(
                    "{count} feature of {layer} appears once for each match.",
                    "{count} features of {layer} appear once for each match.",
                    several,
                    **names,
                ),
            )
        return with_fields_of(layer.iloc[left[order]], attributes(other), right[order])
    if several and dimension_of(ours) > 0 and dimension_of(theirs) == 2:
        share, contested = np.ones(len(left)), hits[left] > 1
        share[contested] = shares(
            kept_where(marked(len(ours), left[contested]), ours), theirs, left[contested], right[contested]
        )
        order = np.lexsort((-share, left))
        left, right = left[order], right[order]
        note(
            "rule",
            trn(
                "{count} feature meets several of {other}; the largest overlap won.",
                "{count} features meet several of {other}; the largest overlap won.",
                several,
                **names,
            ),
        )
    elif several:
        message = trn(
            "{count} feature meets several of {other}; the first was taken.",
            "{count} features meet several of {other}; the first was taken.",
            several,
            **names,
        )
        if dimension_of(theirs) < dimension_of(ours):
            doubt("several_matches", message, "Use matches=every, count_in or summarize_in, or swap layer and other.")
        else:
            note("ties", message)
    found = np.full(len(layer), -1)
    found[left[::-1]] = right[::-1]
    return with_fields_of(layer, attributes(other), found)


def _merge_gives(shapes: Shapes, args: Args) -> Shape:
    layer, other = shapes["layer"], shapes["other"]
    if layer.kind != other.kind:
        raise GeoAIError(tr("A table cannot be merged with a layer. Join them instead."))
    theirs = {name.lower(): kind for name, kind in other.fields}
    fields = []
    for name, kind in layer.fields:
        kinds = {kind, theirs.pop(name.lower(), kind)}
        fields.append((name, kind if len(kinds) == 1 else "decimal" if kinds <= set(NUMERIC) else "text"))
    fields += [item for item in other.fields if item[0].lower() in theirs]
    return Shape(layer.kind, layer.geometry if layer.geometry == other.geometry else "mixed", tuple(fields))


@operation(
    ROWS, OTHER_ROWS,
    summary="Put the rows of two layers into one, unchanged.",
    says=mark("Merge {layer} and {other}"),
    example="Combine the north and south surveys in one layer",
    gives=_merge_gives,
)  # fmt: skip
def merge(layer: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    ours, theirs = attributes(layer), attributes(other)
    spelling = {str(name).lower(): name for name in ours.columns if name not in theirs.columns}
    theirs = theirs.rename(columns=lambda name: name if name in ours.columns else spelling.pop(str(name).lower(), name))
    for name in ours.columns.intersection(theirs.columns):
        kinds = {pd.api.types.infer_dtype(table[name], skipna=True) for table in (ours, theirs)} - {"empty"}
        if len(kinds) > 1 and not kinds <= {"integer", "floating"}:
            ours, theirs = ours.astype({name: "string"}), theirs.astype({name: "string"})
            note("field_types", tr("{field} has a different type in each layer and is text now.", field=name))
    table = pd.concat([nullable(ours), nullable(theirs)], ignore_index=True)
    if not has_geometry(layer):
        return table
    added = stored_geometries(other) if same_crs(layer.crs, other.crs) else sound_geometries(other)
    shapes = np.concatenate([stored_geometries(layer), in_crs_of(layer, other, added)])
    return new_layer(table, shapes, layer)
