import pytest
from streamlit.testing.v1 import AppTest

from dooit_core.resources import ROOT


def opened(**state):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    for key, value in {"solute": "naproxen", **state}.items():
        app.session_state[key] = value
    app.run()
    assert not app.exception
    return app


@pytest.mark.parametrize(
    ("state", "column"),
    [
        ({"screen_view": "Solubility against greenness"}, "environmental_index"),
        ({"screen_view": "Measure next"}, "experiment"),
        ({"screen_view": "Target dose", "screen_dose": 5.0}, "percent_for_even_chance"),
        ({"screen_view": "Dilution and cooling", "screen_recipes": "ethanol"}, "water_added_g_per_g"),
        (
            {"screen_view": "Dilution and cooling", "screen_way": "cooling", "screen_recipes": "ethanol"},
            "temperature_C",
        ),
        (
            {"screen_view": "Dilution and cooling", "screen_way": "antisolvent", "screen_recipes": "ethanol"},
            "antisolvent",
        ),
        ({"screen_view": "Dilution and cooling", "screen_way": "yield"}, "yield"),
        ({"screen_view": "Several drugs", "screen_others": "lidocaine"}, "lidocaine mg_per_mL"),
        ({"screen_rows": "All compositions", "screen_unit": "log10_x"}, "log10_x_pred"),
    ],
)
def test_each_view_fills_its_table(state, column):
    app = opened(**state)
    assert not app.error
    assert app.dataframe[0].value[column].notna().any()


def test_an_empty_result_says_what_removed_everything():
    app = opened(kinds=[])
    assert "No candidate passes" in app.warning[0].value
    assert "Kind:" in app.main.expander[0].label


def test_a_typed_recipe_gets_its_own_table():
    app = opened(screen_recipes="PEG 400/ethanol/water 40:10:50 by mass\nheptane/water 1:1 by mass")
    assert app.dataframe[1].value["grams_2"].to_list() == [4.0]
    assert "heptane" in app.warning[0].value


def test_a_top_outside_the_domain_is_pointed_out():
    assert "outside the model" in opened(domains=["outside"]).warning[0].value
    assert not opened(domains=["inside", "edge"]).warning


def test_a_filter_holds_while_its_section_is_closed():
    app = opened(**{"filters Components": True})
    assert "acetone" in app.dataframe[0].value["name"].to_list()
    app.multiselect(key="Must not contain").select("acetone").run()
    for _ in range(2):
        app.session_state["filters Components"] = False
        app.run()
    assert not app.multiselect
    assert not app.dataframe[0].value["name"].str.contains("acetone").any()
    assert [caption.value for caption in app.sidebar.caption] == [r"Must not contain\: acetone"]
