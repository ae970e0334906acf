import io
import re
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dooit_core.api.catalogue import widened
from dooit_core.chemistry.catalogue import shipped_catalogue
from dooit_core.errors import InputError
from dooit_core.screening import paris
from dooit_core.screening.candidates import candidates
from dooit_core.screening.greenness import Greenness, component_index
from dooit_core.screening.impacts import scales
from dooit_core.screening.liquid import liquid_state

HEADER = "CAS|Chemical Name|Molecular Weight in kg/kmol|Melting Point in K|Boiling Point in K"
# Made-up values: a new solvent, a listed one, an unknown number, a wrong mass, and a row without toxicities.
TABLE = f"""{HEADER}|{paris.LD50}|{paris.LC50}|OSHA_TWA|GWP|PCO|OD|AP
764-48-7|"vinyl glycol|88.11|200|416|2000|500|||||
64-17-5|ethanol|46.07|159|351|1|1|||||
1-84-0||193.24|270|535|2000|10|||||
111-34-2|mislabelled|300|180|367|2000|10|||||
000109-92-2||72.11|158|309|||||||
"""


@pytest.mark.parametrize(
    "text", [TABLE.replace("|", "\t"), "\ufeff" + TABLE.replace('"', "").replace("|", ",")]
)
def test_a_small_table(workspace, text):
    search = widened(workspace, text.encode())
    assert (search.added, search.already_listed, search.unresolved) == (2, 1, ("1-84-0", "111-34-2"))
    assert "2 could not be resolved" in search.summary
    rows = candidates(search.catalogue)
    new = rows.take(rows.mixtures.holds([one in search.catalogue.extra for one in rows.components]))
    assert new.kind.tolist() == ["neat", "neat"]
    assert liquid_state(new, 313.15).state.tolist() == ["liquid", "boiled off"]
    green = Greenness(new)
    assert green.index()[0] == pytest.approx(
        10 / 2000 / scales()["ingestion"] + 5 / 500 / scales()["aquatic"]
    )
    assert green.index_basis.tolist() == ["listed", "estimated"]
    assert all("hazards unknown" in refusal for refusal in green.refusal("pharma"))


@pytest.mark.parametrize(
    "content", [b"", b"solute,log10_x\na,1\n", b"PK\x03\x04\xff\x00", b"x" * 20_000_001], ids=len
)
def test_what_is_not_a_paris_table_is_refused(workspace, content):
    with pytest.raises(InputError, match="PARIS III"):
        widened(workspace, content)


def test_the_whole_table(workspace, shared_data, dooit):
    path = shared_data / "solvents" / "paris3.csv"
    table = paris.read_paris(path.read_bytes())
    assert paris.mean_impacts(table) == pytest.approx(scales())
    indices = (paris.raw_impacts(table) / pd.Series(scales())).drop(columns="smog").sum(axis=1) * 5
    assert (indices < 1).sum() == 708

    search = widened(workspace, path)
    assert search.added > 4000
    ours = {one.cas: component_index(one) for one in search.catalogue.components}
    top_five = {"13838-16-9": 0.47, "67-68-5": 0.26, "26675-46-7": 0.56, "872-50-4": 0.97, "764-48-7": 0.97}
    assert {cas: ours[cas] for cas in top_five} == pytest.approx(top_five, abs=0.006)
    assert len(pd.read_csv(io.StringIO(dooit("solvents", "--paris", path).stdout))) == len(
        search.catalogue.components
    )


@given(
    st.lists(
        st.tuples(st.integers(0, 140), st.sampled_from(["", "0", "-1", "1e999", "x", "CAS", "|", "\n", "\0"]))
    )
)
def test_any_table_gives_a_catalogue_or_an_input_error(changes):
    pieces = re.split(r"([|\n])", TABLE)
    for place, text in changes[:4]:
        pieces[place] = text
    with suppress(InputError):
        search = paris.widen(
            shipped_catalogue(), paris.read_paris("".join(pieces).replace("|", "\t").encode())
        )
        assert search.added == len(search.catalogue.extra)
        assert not any(component_index(one) == float("inf") for one in search.catalogue.extra)
