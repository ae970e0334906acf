"""From a drug to a ranked, filtered shortlist."""

import streamlit as st

from dooit_core.api.screening import known_measurements, run_screen
from dooit_core.screening.ranking import Ranking
from pages.parts import screen_inputs, screen_plans, screen_table
from pages.parts.screen_filters import ask_filters
from pages.parts.shell import page, reporting_errors
from pages.parts.tabs import open_tab

with page("Screening") as workspace:
    known = known_measurements(workspace)
    inputs = screen_inputs.ask(known)
    filters = ask_filters(inputs.offering)
    with st.spinner("Screening…"):
        ranking = Ranking(run_screen(known, inputs.request, inputs.offering), filters, inputs.unit)
        passing = len(ranking.rows)
    screen_inputs.show_basis(ranking, inputs)

    views = {
        "Ranking": lambda: screen_table.show_ranking(ranking),
        "Solubility against greenness": lambda: screen_table.show_trade_off(ranking),
        "Measure next": lambda: screen_plans.show_next_experiments(ranking),
        "Target dose": lambda: screen_plans.show_dose(ranking),
        "Dilution and cooling": lambda: screen_plans.show_precipitation(ranking),
        "Several drugs": lambda: screen_plans.show_comparison(ranking, known, inputs),
    }
    if not passing:
        st.warning("No candidate passes the filters. Loosen those that removed the most.")
        screen_table.show_removed(ranking)
        st.stop()
    with open_tab(views, "screen_view") as name, reporting_errors():
        views[name]()
