"""Text stays text in web maps.

folium puts values into HTML and JavaScript as they are, and then reads the whole as a Jinja template once more. So a
name in a layer could run in the browser, or in the worker.
"""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from geoai_qgis.protocol.jobs import CODE_FILE

_SPECIAL = re.compile(r"""[&<>"'`${}\\]""")
_LOOKS_LIKE_CODE = r"""<[a-zA-Z/!?]|\{[{%#]|&#?\w+;|["'].*[=(]"""
_TAGS = "a|b|i|u|em|strong|small|sub|sup|br|hr|p|div|span|h[1-6]|ul|ol|li|table|thead|tbody|tr|th|td"
_ATTRIBUTE = r"""\s+(?:(?:style|class|border|target)=(["'])[\w\s:;,.%#-]*\1|href=(["'])https?://[\w./?=&%#:~+-]*\2)"""
_FORMATTING_OR_SPECIAL = re.compile(rf"</?(?:{_TAGS})(?:{_ATTRIBUTE})*\s*/?>|(?P<special>[<>`${{}}\\])", re.IGNORECASE)
_ESCAPE_IN_BROWSER = """let asText = value => String(value).replace(/[&<>]/g, c => '&#' + c.charCodeAt(0) + ';');"""

_inputs: list[str] = []


def use_inputs(paths: Iterable[str]) -> None:
    _inputs[:] = paths


def keep_text_as_text() -> None:
    """Change folium for the rest of this process's life."""
    import branca.element
    import folium
    import geopandas.explore
    from folium.template import Template

    for kind in (folium.GeoJsonTooltip, folium.GeoJsonPopup):
        kind._template = Template(_escaping(kind))
    _clean(folium.Tooltip, "__init__", text=_formatted)
    _clean(folium.Popup, "__init__", html=lambda html: _formatted(html) if isinstance(html, str) else html)
    _clean(folium.DivIcon, "__init__", html=_formatted)
    _clean(folium.map.Layer, "__init__", name=_formatted)
    _clean(branca.element.IFrame, "__init__", html=lambda html: _formatted(html) if isinstance(html, str) else html)
    _clean(geopandas.explore, "_categorical_legend", title=_text, categories=lambda names: list(map(_text, names)))
    setattr(branca.element, "Template", _template)  # noqa: B010 - mypy allows no assignment to a class


def _escaping(kind: Any) -> str:
    """The template of a tooltip or popup that is filled in the browser, with each cell escaped there."""
    body = re.sub(r"<(t[hd])>\$\{(.*)\}</\1>", r"<\1>${asText(\2)}</\1>", kind.base_template)
    body = body.replace("let fields =", f"{_ESCAPE_IN_BROWSER}\n    let fields =")
    what = "Tooltip" if "Tooltip" in kind.__name__ else "Popup"
    return (
        f"{{% macro script(this, kwargs) %}}{{{{ this._parent.get_name() }}}}.bind{what}("
        f"{body}, {{{{ this.{what.lower()}_options|tojavascript }}}});{{% endmacro %}}"
    )


def _clean(owner: Any, name: str, /, **cleaners: Callable[[Any], Any]) -> None:
    function = getattr(owner, name)
    signature = inspect.signature(function)

    @functools.wraps(function)
    def cleaned(*arguments: Any, **options: Any) -> Any:
        given = signature.bind(*arguments, **options)
        for parameter, cleaner in cleaners.items():
            if given.arguments.get(parameter) is not None:
                given.arguments[parameter] = cleaner(given.arguments[parameter])
        if given.arguments.get("parse_html"):  # it would escape the text a second time
            given.arguments["parse_html"] = False
        return function(*given.args, **given.kwargs)

    setattr(owner, name, cleaned)


def _template(source: str) -> Any:
    """Only what the program wrote is a template. What the libraries pass here they have rendered already."""
    from jinja2 import Template

    if CODE_FILE in (sys._getframe(1).f_code.co_filename, sys._getframe(2).f_code.co_filename):
        return Template(_values_as_text(source))
    template = Template("{{ source }}")
    template.globals = {"source": source}
    return template


def _text(value: object) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", str(value))


def _formatted(value: object) -> str:
    """Code mixes its own markup with values. Plain formatting stays; anything else is shown as it was written."""
    text = _values_as_text(str(value))
    return _FORMATTING_OR_SPECIAL.sub(lambda match: _text(match[0]) if match["special"] else match[0], text)


def _values_as_text(text: str) -> str:
    pattern = _risky_values(tuple(_inputs))
    return pattern.sub(lambda match: _text(match[0]), text) if pattern else text


@functools.cache
def _risky_values(paths: tuple[str, ...]) -> re.Pattern[str] | None:
    """Matches each name and value of the inputs that a browser or Jinja would take for code."""
    values: set[str] = set()
    for path in paths:
        table = pa.ipc.open_file(pa.memory_map(path)).read_all()
        texts = [column for column in table.columns if column.type in (pa.string(), pa.large_string())]
        for column in (pa.array(table.column_names, pa.string()), *texts):
            values.update(column.filter(pc.match_substring_regex(column, _LOOKS_LIKE_CODE)).unique().to_pylist())
    return re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True)))) if values else None
