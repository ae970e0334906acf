"""Wide tables: solvents, solutes or bare numbers in the headings become conditions of their columns."""

import re
from dataclasses import replace

from dooit_core.chemistry.units import Basis
from dooit_core.errors import InputError
from dooit_core.measurements.reading.columns import Columns
from dooit_core.measurements.reading.headings import meanings
from dooit_core.measurements.reading.meanings import Meaning, Rank, Role
from dooit_core.measurements.reading.options import Question, ReadOptions, quoted
from dooit_core.measurements.reading.value_headings import is_number

Chosen = dict[int, Meaning]  # the solubility columns, by place

_ACROSS = (
    *(f"{basis} {kind} of solvent 1" for kind in ("fraction", "percent") for basis in Basis),
    "temperature °C",
    "temperature K",
    "pH",
    "replicate",
)
_SOLUTE, _SOLVENT = Meaning(Role.SOLUTE), Meaning(Role.SOLVENT, slot="1")
# These speak of another substance or medium than the row's, or of a number that is no solubility.
_TELLING_REMARK = re.compile(
    r"(?i)\b(?:base|acid|salt|hcl|eq\w*v\w*|anhydrous|\w*hydrate|with(?= )|buffer|pbs|\w*s[gi]f"
    r"|diluted)\b|[<>]"
)
_PLAIN_DRUG = re.compile(r"(?i)(?:free (?:acid|base)|anhydrous)(?: form)?")


def can_be_placed(columns: Columns, meaning: Meaning) -> bool:
    """Whether all else that the heading says is a number or a known name."""
    names = filter(None, (meaning.subject, meaning.medium))
    return all(is_number(name) or columns.recipes.is_solvent(name) for name in names)


def names_solute(columns: Columns, name: str, options: ReadOptions) -> bool:
    solutes = filter(None, [options.solute, *map(columns.first_cell, columns.having(Role.SOLUTE))])
    return bool(name) and any(columns.recipes.compounds.same(name, solute) for solute in solutes)


def named_across(columns: Columns, doubtful: Chosen, options: ReadOptions) -> Chosen:
    """Bare names of solvents, or of solutes, across the top."""
    subjects = {place: meaning for place, meaning in doubtful.items() if meaning.subject}
    named = {place: meaning for place, meaning in subjects.items() if can_be_placed(columns, meaning)}
    if not named or (columns.slots and (columns.having(Role.SOLUTE) or options.solute)):
        return {}
    for place in subjects:
        if place > min(named) and place not in named and columns.first_cell(place):
            example = "solubility of NAME" if columns.slots else "solubility in NAME"
            text = "Column {} stands among named compounds, but is not a known name. What is it?"
            columns.ask(place, text, ("other", example))
    return named


def with_names_placed(columns: Columns, chosen: Chosen, options: ReadOptions) -> Chosen:
    """A name in a heading is the solvent or the solute, whichever the table lacks."""
    shares = columns.having(Role.SHARE) | {p: share for p, share in columns.either.items() if p not in chosen}
    components = [share.subject for share in shares.values() if share.subject]
    has_solvent = bool(columns.slots) or any(map(columns.recipes.is_solvent, components))
    has_solute = bool(columns.having(Role.SOLUTE))

    placed = {}
    for place, meaning in chosen.items():
        name, medium, conditions = meaning.subject, meaning.medium, list(meaning.conditions)
        is_unasked = meaning.rank is not Rank.CONFIRMED
        is_solute = names_solute(columns, name, options)
        # Words such as "shake flask" beside a lone solubility. A stray digit may be part of its unit.
        is_remark = len(chosen) == 1 and not re.search(r"[\d/%^]", name)
        if is_remark and not columns.recipes.is_solvent(name):
            if is_unasked and not is_solute and _is_telling(columns, name, options):
                text = (
                    f"Column {{}} also says {quoted(name)}. Is it all the same the solubility in each row's "
                    "solvent, of the solute as named, with any counter-ion or water in its mass?"
                )
                columns.ask(place, text, (meaning.label, "other"))
        elif name and not is_number(name):
            if not (is_solute or has_solvent or medium) and (has_solute or not options.solvent):
                medium = name
            elif not has_solute:
                conditions.append((_SOLUTE, name))
            elif not is_solute and meaning.unit and is_unasked:
                text = f"Column {{}} also says {quoted(name)}. Is it the solubility all the same?"
                columns.ask(place, text, (meaning.label, "other"))
        if medium and not columns.slots:
            conditions.append((_SOLVENT, medium))
        elif medium and is_unasked:
            text = "Column {} names a solvent, as another does. Is it the solubility in each row's solvent?"
            columns.ask(place, text, (meaning.label, "other"))
        number = name if is_number(name) else ""
        placed[place] = replace(meaning, subject=number, medium="", conditions=tuple(conditions))
    if any(_SOLVENT in dict(meaning.conditions) for meaning in placed.values()):
        for place, meaning in placed.items():  # among solvents, a pH alone is a buffer
            if meaning.states_ph and _SOLVENT not in dict(meaning.conditions):
                placed[place] = replace(meaning, conditions=(*meaning.conditions, (_SOLVENT, "water")))
    return placed


def _is_telling(columns: Columns, remark: str, options: ReadOptions) -> bool:
    if not _PLAIN_DRUG.fullmatch(remark):
        return bool(_TELLING_REMARK.search(remark))
    solutes = [set(columns.samples[place]) for place in columns.having(Role.SOLUTE)] or [{options.solute}]
    return not any(all(map(columns.recipes.compounds.is_free, names)) for names in solutes)


def with_numbers_placed(columns: Columns, chosen: Chosen, options: ReadOptions) -> Chosen:
    typed = {place: meaning.subject for place, meaning in chosen.items() if meaning.subject}
    if not typed:
        return chosen
    across = options.across or _evidently_across(columns, chosen, typed, options)
    if across == "replicate":
        return chosen | {place: replace(chosen[place], subject="", replicate="1") for place in typed}
    what = meanings(across)[-1]
    if what.role not in (Role.TEMPERATURE, Role.SHARE, Role.PH) or what.rank is Rank.UNKNOWN:
        if options.across:
            raise InputError(f"{quoted(across)} is not a temperature, a solvent's share, pH or 'replicate'.")
        text = f"What are the numbers across the top ({', '.join(list(typed.values())[:4])})?"
        columns.questions.append(Question("across", text, _ACROSS))
        return chosen
    what = replace(what, rank=Rank.CONFIRMED)
    return chosen | {
        place: replace(chosen[place], subject="", conditions=(*chosen[place].conditions, (what, number)))
        for place, number in typed.items()
    }


def _evidently_across(columns: Columns, chosen: Chosen, typed: dict[int, str], options: ReadOptions) -> str:
    if corner := re.search(r"\\ ?(.+)", columns.headings[min(typed) - 1]):
        return corner[1]
    if any("%" in text for text in typed.values()):
        return ""
    numbers = sorted({float(text.replace(",", ".")) for text in typed.values()})
    if numbers == list(range(1, len(numbers) + 1)):
        return "replicate"
    stated = {given.role for meaning in chosen.values() for given, _ in meaning.conditions}
    if options.temperature or columns.having(Role.TEMPERATURE) or Role.TEMPERATURE in stated:
        return ""
    is_kelvin, is_celsius = (
        numbers[0] > 200 and numbers[-1] < 500,
        numbers[0] > -40 and 14 < numbers[-1] < 100,
    )
    return "temperature" if is_kelvin or is_celsius else ""
