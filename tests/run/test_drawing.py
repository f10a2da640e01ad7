"""Basemaps without a network in the worker, and web maps in which text stays text."""

import html
import io
import re
from pathlib import Path

import pytest
from PIL import Image

from geoai_qgis.engine.run.tiles import MOST_TILES, Tiles
from geoai_qgis.protocol.settings import Settings

MAGENTA = (255, 0, 255)
MARKUP = "<img src=x onerror=alert(1)><b>${alert(2)}`{{ 191*7 }}</script>"


def draw(run, providers, source="None"):
    body = f"""
        import contextily as cx
        ax = schools.plot()
        cx.add_basemap(ax, crs=schools.crs, zoom=12, source={source})
        return ax
    """
    report = run(body, settings=Settings(tile_providers=providers))
    assert report.error is None
    picture = Image.open(report.outputs[0].path).convert("RGB")
    return picture.getpixel((picture.width // 2, picture.height // 4)), report.findings


@pytest.fixture
def tiles(web_server):
    Image.new("RGB", (256, 256), MAGENTA).save(picture := io.BytesIO(), "PNG")
    web_server.body = picture.getvalue()
    web_server.template = web_server.address + "/{z}/{x}/{y}.png?key=marker"
    return web_server


def test_tiles_come_from_the_switched_on_provider_whatever_address_the_code_names(run, tiles):
    colour, findings = draw(run, (tiles.template,), repr(tiles.address + "/other/{z}/{x}/{y}.png"))
    assert colour == MAGENTA
    assert tiles.paths
    assert all(re.fullmatch(r"/12/\d+/\d+\.png\?key=marker", path) for path in tiles.paths)
    assert [finding.code for finding in findings] == ["other_basemap"]


def test_with_no_provider_the_figure_is_drawn_without_tiles_and_says_so(run, tiles):
    colour, findings = draw(run, (), repr(tiles.template))
    assert (colour, tiles.paths) == ((255, 255, 255), [])
    assert [(finding.code, finding.severity) for finding in findings] == [("no_basemap", "note")]


def test_a_redirect_is_not_followed_and_the_provider_s_key_is_not_shown(run, tiles):
    tiles.status = 302
    _, (finding,) = draw(run, (tiles.template,))
    assert "127.0.0.1 sent no tiles" in finding.message
    assert "marker" not in finding.message
    assert "/elsewhere" not in tiles.paths


@pytest.mark.parametrize("wanted", [[1, 1, 0, 0], [-1, 1, 0, 0], [0, 1, 2, 0], [0, 99, 0, 0], [0, 1, "../x", 0], "x"])
def test_only_a_real_tile_of_a_switched_on_provider_is_fetched(tiles, wanted):
    assert "error" in Tiles([tiles.template]).fetch(wanted)
    assert tiles.paths == []


def test_a_run_gets_a_limited_number_of_tiles(tiles):
    source = Tiles([tiles.template])
    replies = [source.fetch([0, 1, 0, 0]) for _ in range(MOST_TILES + 1)]
    assert "lower zoom" in replies[-1]["error"]
    assert len(tiles.paths) == MOST_TILES


@pytest.mark.parametrize(
    "line",
    [
        "folium.Marker([51, -117], tooltip=name).add_to(m)",
        "folium.Marker([51, -117], popup=f'<i>Name</i> {name}').add_to(m)",
        "folium.Marker([51, -117], popup=folium.Popup(name, parse_html=True)).add_to(m)",
        "folium.Marker([51, -117], icon=folium.DivIcon(html=f'<div>{name}</div>')).add_to(m)",
        "folium.FeatureGroup(name=name).add_to(m); folium.LayerControl().add_to(m)",
        "m.get_root().html.add_child(folium.Element(f'<div style=\"overflow: auto\">{name}</div>'))",
        "schools.explore(m=m, column='name', legend=True)",
    ],
)
def test_a_value_in_a_web_map_is_shown_and_not_run(run, schools, line):
    body = f"import folium\nm, name = folium.Map(), schools.name[0]\n{line}\nreturn m"
    page = Path(run(body, frame=schools.assign(name=MARKUP)).outputs[0].path).read_text()
    assert "<img" not in page
    assert "`1337" not in page
    assert MARKUP in html.unescape(page.replace("\\u0026", "&"))


def test_the_code_s_own_formatting_stays_and_a_changed_value_is_still_text(run, schools):
    body = """
        import folium
        m = folium.Map()
        folium.Marker([51, -117], tooltip=f'<i style="color: red">Name</i><br>{schools.name[0].upper()}').add_to(m)
        return m
    """
    page = Path(run(body, frame=schools.assign(name=MARKUP)).outputs[0].path).read_text()
    assert '<i style="color: red">Name</i><br>&#60;IMG' in page
    assert "${ALERT" not in page


def test_every_cell_of_a_layer_s_tooltip_and_popup_is_escaped_in_the_browser(run):
    page = Path(run("return schools.explore(tooltip=True, popup=True)").outputs[0].path).read_text()
    cells = re.findall(r"<t[hd]>\$\{(\w+)", page)
    assert cells == ["asText"] * 4
    assert page.count("let asText =") == 2
