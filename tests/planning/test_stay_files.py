import pytest

from daemon.domain.errors import NightwattError
from daemon.planning.backtest.stays import read_stay_file
from daemon.planning.model import Stay
from tests.support.price_services import BERLIN, local

LOCAL, IN_UTC = "2027-01-13 18:00,2027-01-14 07:00", "2027-01-13 17:00,2027-01-14 06:00"
APART = LOCAL.replace(" ", ",")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "stays.csv").write_text(text)
        return read_stay_file(tmp_path / "stays.csv", BERLIN)

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"start,start time,end,end time,kwh\n{APART},10",
        f"Start date,Start time,End date,End time,kWh\n{APART},10",
        f"plug_in,time,plug_out,time,kwh\n{APART},10",
        "start,end,end time,start time,kwh\n2027-01-13,2027-01-14,7am,6pm,10",
        f"start time,end time,duration,kwh\n{LOCAL},13:00,10",
        f"plug_in (UTC),plug_out (UTC),kwh\n{IN_UTC},10",
        f"plug_in (UTC),plug_out,kwh\n{IN_UTC},10",
        "plug_in (UTC),plug_out (UTC+05:30),kwh\n2027-01-13 17:00,2027-01-14 11:30,10",
        f"All times in UTC\nplug_in,plug_out,kwh\n{IN_UTC},10",
        f"plug_in,plug_out,kwh,Time zone\n{IN_UTC},10,Europe/London",
        f"plug_in,plug_out,energy,unit\n{LOCAL},10000,Wh",
        f"plug_in,plug_out,kWh (used)\n{LOCAL},10",
    ],
)
def test_each_layout_gives_the_same_stay(read, text):
    assert read(text) == [Stay(local("2027-01-13T18:00"), local("2027-01-14T07:00"), 10)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("plug_in,plug_out,kwh\n2027-01-13,2027-01-14,10", "no time of day in 'plug_in'"),
        ("start,charging time,end,kwh\n2027-01-13,03:00,2027-01-14,10", "no time of day in 'start'"),
        (
            "start,start time,end,end time,kwh\n2027-01-13,18:00,2027-01-14,7:00,1\n2027-01-14,,2027-01-15,7:00,1",
            "line 3",
        ),
        (f"All times in EST\nplug_in,plug_out,kwh\n{LOCAL},10", "time zone 'EST', which is unclear"),
        (f"plug_in,plug_out,energy,unit\n{LOCAL},40,%", "energy as '%'"),
        (f"plug_in,plug_out,kwh,unit\n{LOCAL},40,Wh", "disagree"),
        *(
            (f"plug_in,plug_out,energy {unit}\n{LOCAL},40", "give the kWh or Wh")
            for unit in ("(%)", "%", "(kWh/100km)", "(kWh per mile)", "[km]", "(kW)", "(EUR)")
        ),
    ],
)
def test_what_could_be_misread_is_refused(read, text, cause):
    with pytest.raises(NightwattError, match=cause):
        read(text)
