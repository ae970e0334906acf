"""Boosted trees as plain arrays: importing LightGBM would take longer than a whole screen."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from dooit_core.arrays import Floats

if TYPE_CHECKING:
    import lightgbm

_CELLS_PER_BATCH = 100_000


@dataclass(frozen=True, eq=False)
class Trees:
    """A node goes to `child[node]` if its feature is at most its threshold, else to the node after that.

    A leaf is its own child, with an infinite threshold.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    child: np.ndarray
    value: np.ndarray
    depth: int

    @classmethod
    def of(cls, booster: "lightgbm.Booster", precision: type[np.floating] = np.float32) -> Self:
        """Features will be rounded to `precision`, so give that of the training features."""
        nodes = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        roots = np.arange(len(nodes), dtype=np.int32)
        depths, children = [0] * len(nodes), []
        for place, node in enumerate(nodes):  # The list grows, breadth first.
            children.append(len(nodes) if "threshold" in node else place)
            if "threshold" in node:
                nodes += [node["left_child"], node["right_child"]]
                depths += [depths[place] + 1] * 2
        exact = np.array([node.get("threshold", np.inf) for node in nodes])
        rounded = exact.astype(precision)
        return cls(
            roots,
            np.array([node.get("split_feature", 0) for node in nodes], dtype=np.int32),
            np.where(rounded > exact, np.nextafter(rounded, precision(-np.inf)), rounded),
            np.array(children, dtype=np.int32),
            np.array([node.get("leaf_value", 0.0) for node in nodes], dtype=np.float32),
            max(depths),
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as file:
            return cls(**{name: file[name] for name in file if name != "depth"}, depth=int(file["depth"]))

    def write(self, path: Path) -> None:
        np.savez_compressed(path, **asdict(self))

    def predict(self, features: Floats) -> Floats:
        features = np.ascontiguousarray(features, dtype=self.threshold.dtype)
        total = np.zeros(len(features))
        step = max(_CELLS_PER_BATCH // len(self.roots), 1)
        for start in range(0, len(features), step):
            batch = features[start : start + step]
            offsets = np.arange(len(batch), dtype=np.int32) * batch.shape[1]
            nodes = np.repeat(self.roots[:, None], len(batch), axis=1)
            for _ in range(self.depth):
                above = batch.take(offsets + self.feature.take(nodes)) > self.threshold.take(nodes)
                nodes = self.child.take(nodes) + above
            total[start : start + step] = self.value.take(nodes).sum(axis=0, dtype=float)
        return total
