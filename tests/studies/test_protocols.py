import json

import numpy as np
import pandas as pd
import pytest

from dooit_core.api import studies
from dooit_core.errors import InputError
from dooit_core.learning.studies.settings import Protocol, Settings, Split
from dooit_core.measurements.table import joined, shipped_measurements


@pytest.mark.parametrize("protocol", Protocol)
def test_it_learns_and_no_choice_depends_on_the_test_rows(protocol, train, des_rows, few_regressors):
    study = train(des_rows, protocol, trials=2)
    summary = json.loads((study.folder / "summary.json").read_text(encoding="utf-8"))
    tested = study.tested(study.settings.own_split)
    assert summary["split"] == ("solute" if protocol is Protocol.DOOIT2 else "random")
    assert summary["test_mae"] == pytest.approx((tested["predicted"] - tested["log10_x"]).abs().mean())
    assert summary["test_r2"] > (0 if protocol is Protocol.DOOIT2 else 0.9)
    assert {"hint", "clue"} <= set(summary["descriptors"])
    assert set(summary["scores"]) == {"random", "system", "solute"}

    holdout, spoilt = study.own_holdouts[0], des_rows.copy()
    spoilt.loc[holdout.test, "log10_x"] -= 3
    spoilt.loc[holdout.test, "noise"] *= 100
    again = train(spoilt, protocol, trials=2)
    assert again.model[holdout.key] == study.model[holdout.key]
    fits = [
        each.table("predictions")
        .query(f"split == '{holdout.split}' and fold == 0 and not tested")["predicted"]
        .tolist()
        for each in (study, again)
    ]
    assert fits[0] == fits[1]
    assert again.summary["test_mae"] > summary["test_mae"]


def test_no_group_is_on_both_sides_of_a_split(train, des_rows):
    study = train(joined(des_rows, des_rows[:60]), runs=1, trials=1)
    what = {
        "random": ["solute", "solvent", "fraction_1", "temperature_K"],
        "system": ["solvent"],
        "solute": ["solute"],
    }
    for holdout in study.holdouts:
        keys = study.rows[what[holdout.split]].apply(tuple, axis=1)
        assert not set(keys[holdout.test]) & set(keys[~holdout.test])
    assert len(study.tested(Split.SOLUTE)) == len(study.tested(Split.SYSTEM)) == 210


def test_shuffled_targets_give_no_skill(train, des_rows):
    shuffled = des_rows.assign(log10_x=np.random.default_rng(0).permutation(des_rows["log10_x"]))
    summary = train(shuffled, trials=6).summary
    assert max(scores["r2"] for scores in summary["scores"].values()) < 0.05
    assert "no better than guessing the mean" in summary["verdict"]


def test_the_verdict_names_each_baseline(small_study):
    outcomes = {(c["split"], c["baseline"]): c["outcome"] for c in small_study.summary["comparisons"]}
    assert outcomes["random", "cosmo_rs"] == outcomes["random", "built_in"] == "better"
    assert (
        "beats COSMO-RS, the reference-solvent baseline and the built-in model"
        in small_study.summary["verdict"]
    )


def test_one_solute_is_enough_for_aicc_and_the_verdict_says_what_was_not_tested(train):
    table = shipped_measurements().query("kind == 'des' and solute == 'ibuprofen'")
    study = train(table, descriptor_set="energies", columns=(), runs=1, trials=1)
    assert "For unseen solutes, it could not be tested" in study.summary["verdict"]
    assert {c["resampled"] for c in study.summary["comparisons"]} == {"solvent systems"}
    against = study.summary["comparisons"][0]
    assert against["low"] < against["study_mae"] - against["baseline_mae"] < min(against["high"], -0.5)


def test_rows_that_cannot_be_used_are_counted(workspace, des_rows):
    table = des_rows.assign(solid_form="", suspect="")
    table.loc[0, "log10_x"], table.loc[1, "suspect"], table.loc[2, "clue"] = np.nan, "typo", np.nan
    table.loc[3, "solid_form"] = "hydrate"
    plan = studies.plan_study(workspace, table, Settings("aicc", columns=("clue",)))
    assert len(plan.rows) == 146
    for cause, note in zip(("limit", "suspect", "'clue'", "solid form"), plan.notes, strict=True):
        assert note.startswith("Left out 1 of")
        assert cause in note


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda t: t[:20], {}, "at least 40 measurements"),
        (lambda t: pd.concat([t[:10]] * 9), {}, "at least 40 points"),
        (lambda t: t.assign(log10_x=-2.0), {}, "constant"),
        (lambda t: t[t["solute"] > "i"], {"protocol": "dooit2"}, "at least 5 solutes"),
        (lambda t: pd.concat([t] * 70), {}, "Use dooit2"),
        (lambda t: t, {"columns": ("absent",)}, "no column 'absent'"),
        (lambda t: t, {"columns": ("source",)}, "holds no numbers"),
        (lambda t: t.assign(x=10 ** t["log10_x"]), {"columns": ("x",)}, "gives away the solubility"),
        (lambda t: t, {"descriptor_set": "D9"}, "energies"),
    ],
)
def test_what_cannot_work_is_explained_first(workspace, des_rows, change, settings, message):
    with pytest.raises(InputError, match=message):
        studies.plan_study(workspace, change(des_rows), Settings(**{"protocol": "aicc"} | settings))


def test_missing_anchors_are_explained_and_nothing_is_written(workspace, tmp_path):
    table = shipped_measurements().query("kind == 'cosolvent' and solute == 'ibuprofen'")
    table = table.assign(solute="benzoic acid", solute_smiles="OC(=O)c1ccccc1")
    with pytest.raises(InputError, match="neat solvents"):
        studies.train(workspace, table, Settings("multicriteria"), tmp_path / "study")
    assert not (tmp_path / "study").exists()
