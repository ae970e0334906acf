"""One solute in every candidate that is a single liquid at one temperature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dooit_core.arrays import Bools, Floats, Ints, Texts
from dooit_core.caching import unlocked_property
from dooit_core.chemistry.density import density_is_estimated
from dooit_core.chemistry.mixtures import Mixtures
from dooit_core.chemistry.queries import ZERO_CELSIUS_K, Measured
from dooit_core.chemistry.units import MG_PER_ML, Solutions
from dooit_core.errors import InputError
from dooit_core.screening import des_properties, liquid
from dooit_core.screening.candidates import Candidates
from dooit_core.screening.greenness import Greenness
from dooit_core.screening.liquid import SAME_TEMPERATURE_K
from dooit_core.screening.reactions import possible_reactions
from dooit_core.screening.subject import Solubility, Subject

COLDEST_C, HOTTEST_C = -20.0, 120.0


@dataclass(frozen=True, eq=False)
class Liquids:
    """The candidates that are liquid, and all about them that does not depend on the solute.

    `offered_rows` says where each one was among the candidates offered.
    """

    temperature_K: float
    evidence: Measured
    candidates: Candidates
    offered_rows: Ints
    des_evidence: Texts
    des_melting_point_K: Floats
    doubt: Texts
    not_liquid: pd.DataFrame

    @classmethod
    def among(cls, offered: Candidates, temperature_K: float, evidence: Measured) -> "Liquids":
        """`evidence` is any solute's measurements: each shows that its solvent is a liquid."""
        state = liquid.liquid_state(offered, temperature_K, evidence)
        rows, others = np.flatnonzero(state.is_liquid), ~state.is_liquid
        reasons = state.state[others] + ": " + state.reason[others]
        not_liquid = pd.DataFrame(
            {"name": offered.name[others], "kind": offered.kind[others], "reason": reasons}
        )
        notes = state.des_evidence[rows], state.des_melting_point_K.value[rows], state.reason[rows]
        return cls(temperature_K, evidence, offered.take(rows), rows, *notes, not_liquid)

    @unlocked_property
    def greenness(self) -> Greenness:
        return Greenness(self.candidates)

    @unlocked_property
    def boiling_point_K(self) -> Floats:
        return liquid.lowest_boiling_point_K(self.candidates)

    @unlocked_property
    def flash_point_K(self) -> Floats:
        return liquid.lowest_flash_point_K(self.candidates)

    @unlocked_property
    def density_is_estimated(self) -> Bools:
        return density_is_estimated(self.candidates.mixtures)

    @unlocked_property
    def viscosity_cP(self) -> des_properties.Estimate:
        return des_properties.viscosity_cP(self.candidates, self.temperature_K)

    def row_of(self, names: Texts) -> Ints:
        """-1 for a name that is not here."""
        return self._names.get_indexer(pd.Index(names, dtype=object))

    @unlocked_property
    def _names(self) -> pd.Index:
        return pd.Index(self.candidates.name, dtype=object)


@dataclass(frozen=True, eq=False)
class Screen:
    subject: Subject
    liquids: Liquids
    typed: tuple[str, ...] = ()  # the names of the candidates that the user typed as recipes

    @property
    def candidates(self) -> Candidates:
        return self.liquids.candidates

    @property
    def temperature_K(self) -> float:
        return self.liquids.temperature_K

    @unlocked_property
    def solubility(self) -> Solubility:
        return self.subject.solubility(self.candidates.mixtures, self.temperature_K)

    @unlocked_property
    def measured_log10_x(self) -> Floats:
        """The median of the solute's measurements in each candidate at this temperature; else NaN."""
        values = np.full(len(self.candidates), np.nan)
        measured = measured_at(self.subject.measured, self.temperature_K)
        if len(measured.queries):
            names = Candidates.of(measured.queries.mixtures, self.candidates.catalogue).name
            medians = pd.Series(measured.log10_x).groupby(self.liquids.row_of(names)).median()
            medians = medians[medians.index >= 0]
            values[medians.index] = medians
        return values

    @unlocked_property
    def measured_limit(self) -> Texts:
        """Such as "<0.5 mg/mL", where only a limit was measured at this temperature; else empty."""
        texts = np.full(len(self.candidates), "", dtype=object)
        if bounds := self.subject.bounds:
            amounts = Solutions(bounds.queries).from_log10_x(bounds.limit, MG_PER_ML)
            for row, bound in zip(*bounds.matches(self.solubility.queries), strict=True):
                amount = "LOQ" if np.isnan(amounts[bound]) else f"{float(f'{amounts[bound]:.3g}'):g} mg/mL"
                text = (">" if bounds.side[bound] > 0 else "<") + amount
                texts[row] = "; ".join(dict.fromkeys(filter(None, (*texts[row].split("; "), text))))
        return texts

    @unlocked_property
    def is_ranked_by_measurement(self) -> Bools:
        """True where the model has no answer, as for an oil, but a measurement has."""
        return np.isnan(self.solubility.prediction.log10_x) & ~np.isnan(self.measured_log10_x)

    @unlocked_property
    def ranked_log10_x(self) -> Floats:
        return np.where(
            self.is_ranked_by_measurement, self.measured_log10_x, self.solubility.prediction.log10_x
        )

    @unlocked_property
    def possible_reactions(self) -> Texts:
        return possible_reactions(self.subject.solute, self.candidates)

    def vehicles_at_other_temperatures(self) -> dict[str, list[float]]:
        """Those with no structure that were measured, but not at this temperature: at which ones, in K."""
        queries = self.subject.measured.queries
        queries = queries.take(queries.mixtures.holds([not one.smiles for one in queries.mixtures.compounds]))
        if not len(queries):
            return {}
        names = Candidates.of(queries.mixtures, self.candidates.catalogue).name
        return {
            str(name): sorted(set(measured))
            for name, measured in pd.Series(queries.temperature_K).groupby(names)
            if (abs(measured - self.temperature_K) > SAME_TEMPERATURE_K).all()
        }

    def chance_of_dose(self, mg_per_mL: float) -> Floats:
        if not 0 < mg_per_mL < np.inf:
            raise InputError("The dose must be above 0 mg/mL.")
        return self.solubility.chance_of(mg_per_mL, MG_PER_ML)

    def row_named(self, name: str) -> int:
        """Raises `InputError` for a candidate that was offered but is not liquid."""
        row = int(self.liquids.row_of(np.array([name], dtype=object))[0])
        if row < 0:
            reason = self.liquids.not_liquid.set_index("name")["reason"].loc[[name]].iloc[0]
            degrees = self.temperature_K - ZERO_CELSIUS_K
            raise InputError(f"{name} is not ranked at {degrees:g} °C ({reason}).")
        return row

    def is_liquid_at(self, row: int, temperatures_K: Floats) -> Bools:
        mixtures = self.candidates.mixtures.take(np.full(len(temperatures_K), row))
        repeated = Candidates.of(mixtures, self.candidates.catalogue)
        return liquid.liquid_state(repeated, temperatures_K, self.liquids.evidence).is_liquid

    def of_others(self, mixtures: Mixtures, temperature_K: float | None = None) -> "Screen":
        """The same solute in other solvents. Only the liquid ones stay: see `Liquids.offered_rows`."""
        offered = Candidates.of(mixtures, self.candidates.catalogue)
        return Screen(
            self.subject, Liquids.among(offered, temperature_K or self.temperature_K, self.liquids.evidence)
        )


def measured_at(measured: Measured, temperature_K: float) -> Measured:
    return measured.take(np.abs(measured.queries.temperature_K - temperature_K) <= SAME_TEMPERATURE_K)


def kelvin(temperature_C: float) -> float:
    if not COLDEST_C <= temperature_C <= HOTTEST_C:
        raise InputError(
            f"The temperature must be between {COLDEST_C:g} and {HOTTEST_C:g} °C, not {temperature_C:g}. "
            "Give it in degrees Celsius."
        )
    return temperature_C + ZERO_CELSIUS_K
