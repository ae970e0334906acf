"""What the lines above a table say about all of it: "Drug: caffeine", "Solubility (mg/mL) at 25 °C"."""

import re

from dooit_core.measurements.reading.cells import plain
from dooit_core.measurements.reading.headings import meanings
from dooit_core.measurements.reading.meanings import Role
from dooit_core.measurements.reading.recipes import Recipes
from dooit_core.measurements.reading.unit_names import unit_named
from dooit_core.measurements.reading.value_headings import PH, TEMPERATURE

_OPTIONS = {
    Role.SOLUTE: "solute",
    Role.SOLVENT: "solvent",
    Role.TEMPERATURE: "temperature",
    Role.UNIT: "unit",
}
_NAME_END = r"(?= in | at | from | as a | \(|,\s|\.?$)"
_SALT = re.compile(
    r"(?i)\bsalt\b(?!(?:\W+form)?\W*(?:no|n/a|free)|(?:\W+form)?:\W*$| factor\W*1(?:[.,]0+)?(?![\d.,]))"
    r"|\((?:HCl|Na|sodium|hydrochloride|\w*hydrate)\)"
)
# From here on, a line's pH is that of the analysis or of another property.
_OTHER_PH = re.compile(
    r"(?i)(?:^(?:.?plc|lc|assay|analy)|(?:plc|assay|analysis):|mobile phase|eluent|dilu|calibrat|\blog ?d).*"
)
_MORE_NUMBERS = r"(?: ?(?:and|to|[-,/;]) ?(\d\d?(?:[.,]\d+)?)(?![.,]?\d| ?[^\W\d]?[°%]| ?(?:C|h|m?M)\b))?"


def stated_in_titles(titles: list[list[str]], recipes: Recipes) -> dict[str, str]:
    """By the name of the option that each could fill. What is stated in two ways is left out."""
    stated: dict[str, set[str]] = {option: set() for option in _OPTIONS.values()}
    for row in titles:
        cells = [plain(cell).lstrip("# ") for cell in dict.fromkeys(row) if cell]
        for option, value in _labelled(cells) or _in_sentence(" ".join(cells)[:500], recipes):
            stated[option].add(value)
    if any(map(_SALT.search, _lines(titles))):
        # The name was read without it, and a salt must not be stored as the free drug.
        stated["solute"] = {name for name in stated["solute"] if not recipes.compounds.is_free(name)}
    return {option: values.pop() for option, values in stated.items() if len(values) == 1}


def ph_in_titles(titles: list[list[str]]) -> str:
    """Empty unless they state exactly one."""
    lines = (_OTHER_PH.sub("", line).replace("pH:", "pH") for line in _lines(titles))
    values = {
        value for line in lines for pair in re.findall(PH + _MORE_NUMBERS, line) for value in pair if value
    }
    return values.pop() if len(values) == 1 else ""


def _lines(titles: list[list[str]]) -> list[str]:
    return [" ".join(plain(cell[:500]) for cell in row if cell) for row in titles]


def _labelled(cells: list[str]) -> list[tuple[str, str]]:
    pieces = [piece for cell in cells for piece in re.split(r" ?(?:=|:(?= |$)) ?", cell, maxsplit=1) if piece]
    found = []
    for label, value in zip(pieces[::2], pieces[1::2], strict=False):
        meaning = meanings(label)[0]
        if meaning.role is Role.TEMPERATURE and re.fullmatch(r"[-\d.,]+", value):
            found.append(("temperature", f"{value} {meaning.unit}".strip()))
        elif meaning.role in _OPTIONS and meaning.slot in ("", "1", "DES"):
            found.append((_OPTIONS[meaning.role], value))
    return found


def _in_sentence(title: str, recipes: Recipes) -> list[tuple[str, str]]:
    found = []
    if re.search(r"(?i)solubilit|\ball\b|measured|\bT ?=", title) and not re.search(
        r"\d ?(?:and|to|-|,) ?\d+(?:\.\d+)? ?(?:°|K\b)", title
    ):
        found += [
            ("temperature", value) for value in re.findall(rf"(?i)(?:\bat|@|=|[(,]) ?({TEMPERATURE})", title)
        ]
    if re.search(r"(?i)solubilit|values|units?\b", title):
        pieces = re.findall(r"[(\[]([^()\[\]]+)[)\]]", title) + re.findall(
            r"(?: in|,|:|solubility /) ([^,()]+?)(?= at |[,.]?$)", title
        )
        # "(w/w)" and "(wt%)" in a title describe the solvent far more often than the solubility.
        units = [unit for piece in pieces for part in piece.split(", ") if (unit := unit_named(part))]
        labels = {unit.label for unit in units if not re.search("%|mass fraction", unit.label)}
        if (
            not labels
            and re.search(r"(?i)mole[ -]fraction solubilit", title)
            and not re.search(r"10|\bl(?:og|n)", title)
        ):
            labels = {"x"}
        found += [("unit", label) for label in labels]
    solutes = re.findall(rf"(?i)solubilit.*? (?:of|for) (.+?){_NAME_END}", title)
    solutes += re.findall(r"(?i)^(?:table \w+[.:] )?(.+?)[ ,:-]+solubilit", title)
    found += [("solute", name) for name in solutes if recipes.compounds.is_name(name)]
    for name in re.findall(r"(?i)solubilit.*? in (.+?)(?= at | from | as a |,\s|\.?$)", title):
        solvent = re.sub(r"(?i) ?\b(?:the|binary|(?:solvent )?mixtures?|neat|pure)\b|[{}]", "", name).strip()
        solvent = re.sub(
            r" ?\(([^()]+)\)$",
            lambda last: "" if unit_named(last[1]) and "/w" not in last[1] else last[0],
            solvent,
        )
        if recipes.is_solvent(solvent):
            found.append(("solvent", solvent))
    return found
