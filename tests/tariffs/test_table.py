import pytest

from daemon.domain.errors import NightwattError
from daemon.tariffs.table import MAX_COLUMNS, MAX_FILE_MIB, MAX_ROWS, parse_table, read_table
from daemon.tariffs.time_columns import instants
from tests.support.price_services import BERLIN, local, utc

CLEAN = "plug_in,kwh\n2027-01-13 18:00,12.5\n2027-01-14 07:30,1200\n"


def column_of(values, separator=","):
    return parse_table(f"day{separator}x\n" + "".join(f'2027-01-01{separator}"{v}"\n' for v in values), "f")


def stamps_of(*texts):
    return instants(parse_table("at;x\n" + "".join(f"{text};1\n" for text in texts), "f"), [0], BERLIN)[0]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "My charges\nExported,2027-02-01 10:00\n\n" + CLEAN + ",\nTotal,1212.5\n",
        CLEAN.replace("kwh\n", "kwh\n,[kWh]\n"),
        CLEAN.replace("12.5", "12.5 kWh").replace("1200", '"1,200.0"'),
        f"```csv\n{CLEAN}```\n",
        "KWH;note;Plug-in (local)\n12,5;a, b;13.01.2027 18:00\n1.200;;14.01.2027 07:30\n",
        "Plug In,kWh\n1/13/27 6:00 PM,12.5\n1/14/27 7:30 AM,1.2e3\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, text):
    (tmp_path / "stays.csv").write_bytes(text.encode())
    table = read_table(tmp_path / "stays.csv")
    [found] = instants(table, [table.column("plug_in")], BERLIN)
    assert found == [local("2027-01-13T18:00"), local("2027-01-14T07:30")]
    assert table.numbers(table.column("kwh"), unit="kWh") == [12.5, 1200]


@pytest.mark.parametrize(
    ("values", "separator", "expected"),
    [
        (["1.234", "0.5"], ";", [1.234, 0.5]),
        (["1.234", "0,5"], ";", [1234, 0.5]),
        (["1,234"], ";", [1.234]),
        (["1.234"], ",", [1.234]),
        (["1 234,5", "\u22120,25", "-", ""], ";", [1234.5, -0.25, None, None]),
    ],
)
def test_the_column_tells_decimals_from_thousands(values, separator, expected):
    assert column_of(values, separator).numbers(1) == expected


@pytest.mark.parametrize(
    ("value", "separator"),
    [
        ("1,234", ","),
        ("1.234", ";"),
        ("NaN", ","),
        ("-inf", ","),
        ("1e999", ","),
        ("9" * 400, ","),
        ("1.2.3", ","),
        ("12 Wh", ","),
        ("1_0", ","),
    ],
)
def test_a_doubtful_number_is_refused_with_its_line(value, separator):
    with pytest.raises(NightwattError, match=f"line 2: '{value[:20]}"):
        column_of([value], separator).numbers(1, unit="kWh")


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-01T06:00:00.000Z",
        "2027-02-01 07:00+0100",
        "2027/02/01 7am",
        "1.2.2027 07:00 (CET)",
        "1 Feb 2027 07:00",
        "Feb 1, 2027 7:00 AM",
        "1801461600",
        "1801461600000",
    ],
)
def test_spellings_of_one_instant(text):
    assert stamps_of(text) == [utc("2027-02-01T06:00")]


def test_one_day_above_twelve_settles_the_order_for_the_file():
    assert stamps_of("01/02/2027 00:00", "13/02/2027 00:00")[0] == local("2027-02-01")
    assert stamps_of("01/02/2027 00:00", "02/13/2027 00:00")[0] == local("2027-01-02")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["01/02/2027 07:00", "02/02/2027 07:00"], "which number is the day"),
        (["13/02/2027 07:00", "02/13/2027 07:00"], "line 3"),
        (["27-02-13 07:00"], "which number is the year"),
        (["2027-07-01 07:00 CET"], "winter time"),
        (["2027-07-01 07:00 CST"], "unknown zone"),
        (["2027-02-30 07:00"], "not a date"),
        (["0001-01-01 00:00"], "out of range"),
        (["yesterday", "2027-02-01 07:00"], "line 2: 'yesterday'"),
    ],
)
def test_a_doubtful_date_is_refused(texts, cause):
    with pytest.raises(NightwattError, match=cause):
        stamps_of(*texts)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ("plug_in,kwh\n", "no rows"),
        (CLEAN.replace("12.5", "12,5"), "line 2: it has more values"),
        (CLEAN.replace("12.5", '"12.5'), "not valid CSV"),
        ("," * MAX_COLUMNS + CLEAN, "limit of 100 columns"),
        ("\n" * MAX_ROWS + CLEAN, "limit of 500,000 lines"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_table_is_refused(text, cause):
    with pytest.raises(NightwattError, match=cause):
        parse_table(text, "f")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate((MAX_FILE_MIB << 20) + 1)
    with pytest.raises(NightwattError, match="limit of 32 MiB"):
        read_table(tmp_path / "huge.csv")


def test_a_missing_column_names_those_that_are_there():
    with pytest.raises(NightwattError, match="no column 'plug_out'; its columns are 'plug_in', 'kwh'"):
        parse_table(CLEAN, "f").column("plug_out")
