"""Settles the columns that may give a share of the solvent, once the solubility is known."""

import re
from dataclasses import replace

from dooit_core.chemistry.units import Basis
from dooit_core.measurements.reading.columns import Columns
from dooit_core.measurements.reading.meanings import OTHER, Meaning, Rank, Role
from dooit_core.measurements.reading.options import quoted

_NO_COMPONENT = r"purity|assay|recovery|yield|loss|crystallinity|impurit|load|excess|solid"


def settle_shares(columns: Columns, solvent: str) -> None:
    """`solvent` is the one given for the whole file."""
    shares = columns.having(Role.SHARE)
    has_standard = any(share.rank is Rank.STANDARD for share in shares.values())
    is_complete = has_standard or _are_descriptors(columns, shares, solvent)
    for place, share in shares.items():
        if share.rank <= Rank.STANDARD:
            continue
        if share.subject and not (has_standard and columns.holds_predictions):
            columns.meanings[place] = _named_share(columns, place, share, has_standard)
        elif has_standard or (share.rank is Rank.LOOSE and (is_complete or not columns.numeric[place])):
            columns.meanings[place] = OTHER
        elif not share.slot and len(columns.slots) == 1 and not columns.may_be_mixture(""):
            columns.meanings[place] = replace(share, slot=columns.slots.pop())
        elif share.rank is Rank.LOOSE:
            columns.meanings[place] = _indexed_share(columns, place, share, shares)


def _are_descriptors(columns: Columns, shares: dict[int, Meaning], solvent: str) -> bool:
    """Beside log10_x and a neat solvent, x1 and x2 are the user's descriptors if they are no fractions."""
    is_our_table = any(value.rank is Rank.STANDARD for value in columns.having(Role.SOLUBILITY).values())
    symbols = [place for place, share in shares.items() if share.rank is Rank.LOOSE and share.slot]
    beyond = any(columns.samples[place].str.match(r"-|[2-9]|1[.,]?0*[1-9]|1\d").any() for place in symbols)
    return is_our_table and beyond and not columns.may_be_mixture(solvent)


def _indexed_share(columns: Columns, place: int, share: Meaning, shares: dict[int, Meaning]) -> Meaning:
    """Papers number the solute too, and put the cosolvent first or second, so "w2" alone settles nothing."""
    slots = columns.slots
    if not share.slot and (slot := _slot_beside(columns, place)):
        return replace(share, slot=slot)
    has_both = {"1", "2"} <= {other.slot for other in shares.values()}
    in_order = slots != {"1", "cosolvent"} and (share.slot == "1" or (share.slot and has_both))
    if not in_order and not {"1", "2", share.slot} <= slots:
        owners = sorted(slots) if len(slots) > 1 else ["1", "2"]
        choices = [replace(share, slot=slot, basis=basis).label for basis in _bases(share) for slot in owners]
        columns.ask(place, "Whose share of the solvent is column {}?", (*choices, "other"))
    return share


def _slot_beside(columns: Columns, place: int) -> str:
    """A bare "wt%" is its left neighbour's where solvents and shares alternate, or that is a cosolvent."""
    solvents = columns.having(Role.SOLVENT)
    if place - 1 not in solvents:
        return ""
    first = min(solvents)
    alternate = len(columns.slots) > 1 and columns.meanings[first + 1].role is Role.SHARE
    return solvents[place - 1].slot if alternate or solvents[place - 1].slot == "cosolvent" else ""


def _named_share(columns: Columns, place: int, share: Meaning, has_standard: bool) -> Meaning:
    name, is_bare = share.subject, share.rank is Rank.UNKNOWN
    if is_bare and (has_standard or not columns.numeric[place]):
        return OTHER
    if columns.recipes.is_solvent(name):
        # Beside named solvents, a bare name is surely a component only if it is water or one of them.
        named = " ".join(columns.samples[other].str.cat(sep=" ") for other in columns.having(Role.SOLVENT))
        is_among = columns.recipes.compounds.same(name, "water") or name.casefold() in named.casefold()
        if is_bare and columns.slots and not is_among:
            columns.ask(place, "Is column {} a share of the solvent?", (*_choices(share), "other"))
        elif is_bare and not columns.slots and any(other.states_ph for other in columns.meanings):
            text = "Is column {} the solubility in that solvent, or a share of the solvent?"
            columns.ask(place, text, (f"solubility in {name}", *_choices(share), "other"))
        return share
    if not columns.numeric[place]:
        return OTHER
    if re.search(r"(?i)\b(?:water|h2o|moisture)\b" + r".*\b(?:m?g|ml|added)\b" * is_bare, name):
        water = _choices(replace(share, subject="water"))
        columns.ask(place, "Is column {} the share of water in the solvent?", (*water, "other"))
    elif share.basis and len(name) > 2 and not has_standard and not re.search(_NO_COMPONENT, name.lower()):
        text = f"Column {{}} looks like a share of the solvent, but {quoted(name)} is not a known name."
        columns.ask(place, f"{text} What is it?", ("other", *_choices(replace(share, subject="NAME"))))
    return OTHER


def _bases(share: Meaning) -> list[Basis]:
    return [share.basis] if share.basis else list(Basis)


def _choices(share: Meaning) -> list[str]:
    units = ["%", ""] if share.rank is Rank.UNKNOWN else [share.unit]
    return [replace(share, basis=basis, unit=unit).label for unit in units for basis in _bases(share)]
