import datetime

import openpyxl
import pandas as pd
import pytest
import shapely

from geoai_qgis.engine.layers import from_files, read_table
from geoai_qgis.protocol.errors import GeoAIError
from geoai_qgis.protocol.host import Host

pytestmark = pytest.mark.filterwarnings("ignore:t[.](csv|xlsx)")

CLEAN = "code,name,pupils,budget\n007,École Sœur,1250,10234.5\n012,Müller,310,-820.25\n"
EXPECTED = {
    "code": ["007", "012"],
    "name": ["École Sœur", "Müller"],
    "pupils": [1250, 310],
    "budget": [10234.5, -820.25],
}
EUROPEAN = "code;name;pupils;budget\n007;École Sœur;1.250;10.234,5\n012;Müller;310;-820,25\n"


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "t.csv", **options)

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        "sep=;\r\n" + EUROPEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Schools, by size\nExported,2024-05-01\n\n" + CLEAN,
        CLEAN.replace("\n0", "\n,,,\n\n0"),
        CLEAN.replace("\n", ",\n"),
        CLEAN + "Total,,1560,9414.25\n\nSource: the school board\n",
        CLEAN.replace("budget\n", "budget\n,,(persons),(EUR)\n"),
        CLEAN.replace("10234.5", '"$10,234.50"').replace("-820.25", "($820.25)"),
        ",,Size,\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
    ],
    ids=range(14),
)
def test_a_table_saved_in_any_way_gives_the_clean_one(read, content):
    assert read(content).to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("gbk", ["北京市第四中学", "上海市实验小学"]), ("cp1251", ["Средняя школа", "Городской лицей"])],
)
def test_other_windows_encodings_are_found_and_named(read, encoding, names):
    with pytest.warns(UserWarning, match="not UTF-8"):
        assert list(read(f"name,n\n{names[0]},1\n{names[1]},2\n".encode(encoding))["name"]) == names


def test_no_record_is_taken_for_a_title_a_unit_or_a_total(read):
    assert len(read("name,n\nFirst,unknown\nSecond,2\nThird,3\n")) == 3
    assert len(read("brand,pumps\nTotal,4\nShell,6\nTotal,8\n")) == 3
    assert len(read("name,kind\nA,x\n\nB,y\n")) == 2
    assert read("town,2019,2020\nA,1,2\n").to_dict("list") == {"town": ["A"], "2019": [1], "2020": [2]}
    assert read("depth\n1,5\n2,25\n").to_dict("list") == {"depth": [1.5, 2.25]}


def test_blanks_big_integers_and_words_that_look_blank(read):
    frame = read("country,id,size\nNA,9007199254740993,n/a\nZA,,2.5\n")
    assert (list(frame["country"]), frame["id"][0], frame["size"][1]) == (["NA", "ZA"], 2**53 + 1, 2.5)
    assert frame["id"].isna()[1] and frame["size"].isna()[0]


def test_an_ambiguous_number_is_a_doubt_on_the_layer_and_an_option_settles_it(read, tmp_path):
    assert read("name;people\nA;1.250\n", decimal=",")["people"][0] == 1250
    (layer,) = from_files([tmp_path / "t.csv"])
    layer.arrow(Host())
    assert [(finding.code, finding.severity) for finding in layer.findings] == [("ambiguous_number", "doubt")]


def test_dates_are_read_only_where_they_have_one_meaning(read):
    assert read("n,day\n1,01/02/2024\n2,25/03/2024\n")["day"][0] == pd.Timestamp("2024-02-01")
    with pytest.warns(UserWarning, match="day or the month first"):
        assert read("n,day\n1,01/02/2024\n")["day"][0] == "01/02/2024"
    assert read("n,day\n1,01/02/2024\n", dayfirst=False)["day"][0] == pd.Timestamp("2024-01-02")


def test_a_dirty_cell_is_named(read):
    with pytest.warns(UserWarning, match="about 7 in line 3"):
        read("name,size\nA,1\nB,about 7\nC,3\n")


def test_coordinates_and_wkt_make_a_layer(read):
    points = read("Name;Latitude;Longitude\nA;51,05;-114,07\nB;;\n")
    assert (list(points.geometry), points.crs) == ([shapely.Point(-114.07, 51.05), None], "EPSG:4326")
    lines = read('n,shape\n1,"SRID=3857;LINESTRING (0 0, 500 500)"\n')
    assert (list(lines.columns), lines.crs, lines.length[0]) == (["n", "geometry"], "EPSG:3857", 500 * 2**0.5)
    assert read("n,wkt\n1,SRID=0;POINT (500000 5600000)\n").crs is None
    assert read("n,wkt\n1,POINT (500000 5600000)\n").crs is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("name,n\nA,1\nB, Jr,2\nC,3\n", "Line 3 has 3 cells"),
        ('name,n\n"A,1\nB,2\n', "quotation mark in line 2"),
        ("name,lat,lon\nA,-114.07,51.05\n", "line 2 is out of range for lat"),
        ("n,wkt\n1,POINT (1 2)\n2,POINT (1\n", "line 3 is not valid WKT"),
        ("n,wkt\n1,SRID=99999;POINT (1 2)\n", "CRS is not known"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(GeoAIError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("option", "cause"), [({"delimiter": ";"}, "sep"), ({"sep": "\\t"}, "one character"), ({"crs": "UTM"}, "EPSG:")]
)
def test_a_wrong_option_is_explained(read, option, cause):
    with pytest.raises(GeoAIError, match=cause):
        read("lat,lon\n1,2\n", **option)


def test_a_workbook_with_a_notes_sheet_a_title_and_formatted_codes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Data")
    for row in (["Schools"], [], [None, "code", "opened", "share"], [None, 7, datetime.date(2019, 3, 25), 1.234]):
        sheet.append(row)
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").to_dict("list") == {
        "code": ["007"],
        "opened": [pd.Timestamp("2019-03-25")],
        "share": [1.234],
    }
    sheet["D4"] = "=1+1"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(GeoAIError, match="formula in D4"):
        read_table(tmp_path / "t.xlsx")
