"""Rows that hold more than their solute and solvent columns say: a buffer, an additive, a counter-ion."""

import re
from dataclasses import replace

import numpy as np

from dooit_core.arrays import Bools
from dooit_core.measurements.forms import holds_water
from dooit_core.measurements.reading.cells import is_blank
from dooit_core.measurements.reading.compounds import Compounds
from dooit_core.measurements.reading.entries import Entries, Field, repeated
from dooit_core.measurements.reading.headings import meanings
from dooit_core.measurements.reading.meanings import OTHER, Meaning, Rank, Role
from dooit_core.measurements.reading.substances import Solutes, Solvents
from dooit_core.measurements.reading.value_headings import BUFFER, PH_IN_A_NAME, words_of

_PH = f"(?i){PH_IN_A_NAME}"
_ADDITIVE = (
    r"(?i)(?:additive|excipient|surfactant|hydrotrope|solubili[sz]er|polymer|.*cyclodextrin|.*[-βγ]cd|hpbcd"
    r"|captisol|nacl|kcl|sls|sds|tpgs|poloxamer.*|pvp|hpmc)s?"
)
_NIL = r"0[.,]?0* ?[^\d]{0,8}|n|not?(?: \w+)?|false|control"
_NO_SALT = rf"{_NIL}|free.*|f[ab]|base|acid|parent|neutral|anhydrous|form \w+"


def read_other_ph(entries: Entries) -> None:
    """A row with no final pH would pass as plain water, so its initial one stands in."""
    for found in _unread(entries):
        if meanings(found.heading)[0].role is Role.PH:
            entries.fields.append(Field(Meaning(Role.PH), "pH", found.cells))


def read_buffers(entries: Entries, titled_ph: str, notes: list[str]) -> None:
    """A plain buffer becomes water at its pH, which keeps it apart from unbuffered water."""
    solvents = entries.having(Role.SOLVENT)
    if len(solvents) != 1 or not solvents[0].cells.str.contains("pH|buffer|PBS|HCl", case=False).any():
        return
    [solvent] = solvents
    typed = solvent.cells
    in_name, in_column = typed.str.extract(_PH)[0].fillna(""), entries.text(Role.PH)
    bare = typed.str.replace(_PH, "", regex=True).str.strip()
    is_buffer = bare.str.fullmatch(BUFFER, case=False) | (
        bare.str.lower().isin(["water", ""]) & (in_name != "")
    )
    if not is_buffer.any():
        return
    if titled_ph and typed[is_buffer].nunique() == 1 and ((in_name == "") & (in_column == "")).all():
        in_name = repeated(titled_ph, len(typed))
        notes.append(f"Took the pH ({titled_ph}) from above the table, for the buffer.")
    entries.refuse(
        (is_buffer & (in_name == "") & (in_column == "")).to_numpy(dtype=bool),
        typed,
        "The pH of {} is missing. Write it after the name, as in 'PBS pH 7.4', or in a column headed pH.",
    )
    entries.fields[entries.fields.index(solvent)] = replace(solvent, cells=typed.mask(is_buffer, "water"))
    # After any column of pH, since a pH measured at saturation counts for more than the nominal one.
    entries.fields += [
        Field(Meaning(Role.PH), "pH", in_name.where(is_buffer, "")),
        Field(OTHER, "typed_solvent", typed.where(is_buffer, "")),
    ]
    notes.append("Read buffers as water at their pH.")


def read_buffer_column(entries: Entries) -> None:
    """A buffer named beside the solvent gives its pH to the row, which must have one."""
    for found in _unread(entries, r"buffer\b.*|medi(?:um|a)"):
        is_buffer = _holds_some(found, f"{_NIL}|water|unbuffered.*")
        if not found.heading.lower().startswith("buffer"):
            is_buffer &= found.cells.str.contains(r"(?i)pH ?\d|buffer|PBS|S[GI]F|HCl").to_numpy(dtype=bool)
        if (in_name := found.cells.str.extract(_PH)[0].fillna("")).any():
            entries.fields.append(Field(Meaning(Role.PH), "pH", in_name))
        entries.refuse(
            is_buffer & is_blank(entries.text(Role.PH)),
            found.cells,
            "The pH of the buffer {} is missing. Write it after the name, or in a column headed pH.",
        )


def read_titled_ph(entries: Entries, ph: str, solvents: Solvents, notes: list[str]) -> None:
    """A pH above the table is that of its rows with water, unless the table tells its rows' pH itself."""
    if ph and is_blank(entries.text(Role.PH)).all():
        cells = repeated(ph, len(entries.rows)).where(holds_water(solvents.mixtures), "")
        entries.fields.append(Field(Meaning(Role.PH), "pH", cells))
        notes.append(f"Took the pH ({ph}) from above the table, for the rows with water.")


def refuse_additives(entries: Entries, compounds: Compounds) -> None:
    """Carrying along a column such as "SLS (mM)" would store its rows as those of the plain solvent."""
    for found in _unread(entries):
        if _names_additive(found.heading, entries, compounds):
            entries.refuse(
                _holds_some(found, _NIL),
                repeated(found.heading, len(entries.rows)),
                "Column {} adds something to the solvent. Write it into the solvent, as in '2 wt% urea in "
                "water', or have the column read as 'other' if it adds nothing.",
            )


def refuse_unnamed_salts(
    entries: Entries, solutes: Solutes, solvents: Solvents, compounds: Compounds
) -> None:
    """Carrying along a column "Salt" would store the rows of the salt as those of the free drug."""
    for found in _unread(entries, r"salt(?: form| type)?|counter ?ion"):
        is_free = np.array(["." not in one.smiles for one in solutes.compounds])[solutes.index]
        # Tables of DES head the acceptor so.
        salts = [one.name for one in solvents.mixtures.compounds if "." in one.smiles]
        names = [name for name in found.cells.unique() if any(compounds.same(name, salt) for salt in salts)]
        is_solvents = found.cells.isin(names)
        entries.refuse(
            solutes.known & is_free & _holds_some(found, _NO_SALT) & ~is_solvents.to_numpy(dtype=bool),
            found.cells,
            "The row names a salt ({}), but its solute is the free drug. Name the salt as the solute, as in "
            "'naproxen sodium', or have that column read as 'other'.",
        )


def _unread(entries: Entries, heading: str = ".*") -> list[Field]:
    """Without those that the user has set aside."""
    return [
        found
        for found in entries.having(Role.OTHER)
        if found.meaning.rank is not Rank.CONFIRMED and re.fullmatch(heading, words_of(found.heading))
    ]


def _holds_some(found: Field, nil: str) -> Bools:
    return ~is_blank(found.cells) & ~found.cells.str.fullmatch(nil, case=False).to_numpy(dtype=bool)


def _names_additive(heading: str, entries: Entries, compounds: Compounds) -> bool:
    meaning = meanings(heading)[0]
    if re.fullmatch(_ADDITIVE, meaning.subject or heading):
        return True
    is_concentration = meaning.role is Role.SOLUBILITY and meaning.rank is Rank.LOOSE and bool(meaning.unit)
    return (
        is_concentration
        and compounds.is_name(meaning.subject)
        and not compounds.same(meaning.subject, entries.text(Role.SOLUTE).iloc[0])
    )
