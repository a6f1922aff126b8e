"""What `reading/workbooks.py` takes from openpyxl beyond its documentation."""

import io
import zipfile

import openpyxl
import pytest

SHEET = "xl/worksheets/sheet1.xml"


def saved(book):
    book.save(file := io.BytesIO())
    return file


def sheet_xml(file):
    with zipfile.ZipFile(file) as archive:
        return archive.read(SHEET)


@pytest.fixture
def with_a_formula():
    book = openpyxl.Workbook()
    book.active.append(['=""'])
    return saved(book)


def test_a_read_only_sheet_gives_its_xml(with_a_formula):
    sheet = openpyxl.load_workbook(with_a_formula, read_only=True).active
    assert hasattr(sheet, "_get_source"), "ReadOnlyWorksheet._get_source is gone"
    with sheet._get_source() as source:
        assert source.read() == sheet_xml(with_a_formula), "_get_source no longer gives the XML"


def test_a_cells_data_type_tells_a_formula_and_an_empty_result(with_a_formula):
    calculated = io.BytesIO()
    with zipfile.ZipFile(with_a_formula) as source, zipfile.ZipFile(calculated, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b'<c r="A1"', b'<c r="A1" t="str"'))
    types = [
        openpyxl.load_workbook(calculated, read_only=True, data_only=only).active["A1"].data_type
        for only in (False, True)
    ]
    assert types == ["f", "str"], "ReadOnlyCell.data_type has other codes"


def test_a_data_type_keeps_text_from_being_a_formula():
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    cell = openpyxl.cell.WriteOnlyCell(sheet, "=1+1")
    cell.data_type = "s"
    sheet.append([cell])
    assert b"<f>" not in sheet_xml(saved(book)), "setting Cell.data_type has no effect"


def test_control_characters_are_matched_and_unescaped():
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.utils.escape import unescape

    assert ILLEGAL_CHARACTERS_RE.findall("a\x01\t\n") == ["\x01"], "ILLEGAL_CHARACTERS_RE changed"
    assert unescape("a_x000D_") == "a\r", "openpyxl.utils.escape.unescape changed"
