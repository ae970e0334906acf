"""Media that are more than their solvents: buffers, and solutions of an additive."""

import re
from dataclasses import replace

from dooit_core.measurements.reading.cells import is_blank
from dooit_core.measurements.reading.compounds import Compounds
from dooit_core.measurements.reading.entries import Entries, Field, repeated
from dooit_core.measurements.reading.headings import meanings
from dooit_core.measurements.reading.meanings import OTHER, Meaning, Rank, Role
from dooit_core.measurements.reading.value_headings import PH

_PH = rf"(?i)[ ,(]*{PH}\)?"
_STRENGTH = r"(?:[\d.,]+ ?(?:mM|M|N) )"
_BUFFER = (
    rf"{_STRENGTH}?(?:(?:aqueous|(?:sodium |potassium )?(?:phosphate|acetate|citrate|borate)|tris|hepes|hcl) "
    rf")?(?:buffer(?: solution)?|buffered saline)|{_STRENGTH}?PBS|{_STRENGTH}HCl"
)
_ADDITIVE = (
    r"(?i)(?:additive|excipient|surfactant|hydrotrope|solubili[sz]er|polymer|.*cyclodextrin|.*[-βγ]cd|hpbcd"
    r"|nacl|kcl|sls|sds|pvp|hpmc)s?"
)


def read_buffers(entries: Entries, notes: list[str]) -> None:
    """A plain buffer becomes water at its pH, which keeps it apart from unbuffered water."""
    solvents = entries.having(Role.SOLVENT)
    if len(solvents) != 1 or not solvents[0].cells.str.contains("pH|buffer|PBS|HCl", case=False).any():
        return
    [solvent] = solvents
    typed = solvent.cells
    in_name, in_column = typed.str.extract(_PH)[0].fillna(""), entries.text(Role.PH)
    bare = typed.str.replace(_PH, "", regex=True).str.strip()
    is_buffer = bare.str.fullmatch(_BUFFER, case=False) | ((bare.str.lower() == "water") & (in_name != ""))
    if not is_buffer.any():
        return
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


def refuse_additives(entries: Entries, compounds: Compounds) -> None:
    """Carrying along a column such as "SLS (mM)" would store its rows as those of the plain solvent."""
    for found in entries.having(Role.OTHER):
        if found.meaning.rank is not Rank.CONFIRMED and _names_additive(found.heading, entries, compounds):
            is_nil = found.cells.str.fullmatch(r"0[.,]?0* ?[^\d]{0,8}|no|control", case=False)
            entries.refuse(
                ~is_blank(found.cells) & ~is_nil.to_numpy(dtype=bool),
                repeated(found.heading, len(entries.rows)),
                "Column {} adds something to the solvent. Write it into the solvent, as in '2 wt% urea in "
                "water', or have the column read as 'other' if it adds nothing.",
            )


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
