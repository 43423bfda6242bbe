"""Find the nearest points by a k-d tree, and the places that lie within a buffer."""

import numpy as np
from scipy.spatial import cKDTree

from groupaudit.arrays import Floats, Ints
from groupaudit.arrays.threads import CORES
from groupaudit.model.neighbours import Pairs, joined_pairs

EARTH_RADIUS = 6_371_008.8
"""Its mean, in metres."""
_ROUNDING = 1e-9


def nearest(points: Floats, ours: Ints, theirs: Ints, reach: float, *, most: int, both_ways: bool) -> Pairs:
    """Pair each of our points with the `most` nearest of theirs that are within reach, and give the distances.

    All pairs within reach could be as many as the square of the points.
    """
    tree = cKDTree(points.take(theirs, axis=0), leafsize=32, balanced_tree=False)
    distance, found = tree.query(
        points.take(ours, axis=0), range(1, most + 1), distance_upper_bound=reach, workers=CORES
    )
    asked, rank = np.nonzero(np.isfinite(distance))
    pairs = Pairs(ours[asked], theirs[found[asked, rank]], distance[asked, rank])
    if both_ways:
        back, forth, distances = nearest(points, theirs, ours, reach, most=most, both_ways=False)
        return joined_pairs([pairs, Pairs(forth, back, distances)])
    return pairs


class Places:
    """Places on a plane, or on the globe. There each is a vector, which makes the poles and the date line ordinary."""

    def __init__(self, coordinates: Floats, group: Floats, buffer: float, *, on_globe: bool) -> None:
        """On the globe, the `coordinates` are latitudes and longitudes. Only places of one `group` are compared."""
        self._on_globe = on_globe
        self.unread = np.asarray(~np.isfinite(coordinates).all(axis=0))
        self._reach = buffer
        if on_globe:
            latitude, longitude = np.radians(coordinates)
            from_axis = np.cos(latitude)
            coordinates = EARTH_RADIUS * np.array(
                [from_axis * np.cos(longitude), from_axis * np.sin(longitude), np.sin(latitude)]
            )
            self._reach = 2 * EARTH_RADIUS * np.sin(min(buffer / EARTH_RADIUS, np.pi) / 2)
        self._reach = self._reach * (1 + _ROUNDING) + _ROUNDING
        # Along one more axis, the groups lie further apart than the buffer.
        self._points = np.column_stack([*coordinates, *([group * 2 * self._reach] if group.any() else [])])

    def find(self, ours: Ints, theirs: Ints, tested: Ints, *, both_ways: bool) -> Pairs:
        return nearest(self._points, ours, theirs, self._reach, most=1, both_ways=both_ways)

    def describe(self, closeness: float) -> str:
        if not self._on_globe:
            return f"{closeness:.6g} apart"
        return f"{2 * EARTH_RADIUS * np.arcsin(min(closeness / EARTH_RADIUS / 2, 1)):,.0f} m apart"
