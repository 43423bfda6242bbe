"""Find a picture that was resized, compressed again, mirrored or given a quarter turn.

The coarsest shapes of a thumbnail propose the pairs. Scans of one organ have those in common, so the edges decide.
"""

import io
import warnings
from base64 import b64encode
from collections.abc import Sequence

import numpy as np
from PIL import Image

from groupaudit.arrays import Array, Floats, Ints
from groupaudit.arrays.threads import parallel, strides
from groupaudit.errors import AuditError
from groupaudit.model.neighbours import Pairs
from groupaudit.near.points import nearest
from groupaudit.progress import counting

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000", "AVIF")
_SIZE = 32
"""A thumbnail is this many pixels wide and high."""
_WAVES = np.cos(np.pi * np.outer(np.arange(4), np.arange(_SIZE) + 0.5) / _SIZE) * np.sqrt(2 / _SIZE)
"""The slowest waves of a cosine transform. Mirroring a picture changes only their signs."""
_REACH = 0.08
"""How far apart the waves of two copies may be, where a whole thumbnail has the length 1."""
_PROPOSALS = 4
_LEAST_LIKENESS = 0.97
"""The correlation of the edges of two copies."""
_AT_A_TIME = 128
_SHOWN_SIZE = (160, 160)


class Pictures:
    def __init__(self, paths: Sequence[str]) -> None:
        """Read the file of each item. One with no path has nothing to read."""
        self._thumbnails = np.zeros((len(paths), _SIZE, _SIZE), np.float16)
        self._shapes = np.zeros((len(paths), len(_WAVES) ** 2))
        self.unread = np.zeros(len(paths), bool)

        def read(part: slice) -> None:
            pixels = np.array([_thumbnail(path) for path in paths[part]])
            self.unread[part] = ~np.isfinite(pixels).all(axis=(1, 2))
            pixels = _standardised(np.nan_to_num(pixels, posinf=0, neginf=0))
            self._thumbnails[part] = pixels
            waves = abs(_WAVES @ pixels @ _WAVES.T)
            # A quarter turn, as for a camera's orientation, swaps the waves that run across with those that run down.
            lesser, greater = np.sort([waves, waves.swapaxes(1, 2)], axis=0)
            self._shapes[part] = (np.triu(greater) + np.tril(lesser, -1)).reshape(len(pixels), -1)
            advance(len(pixels))

        with counting("reading pictures", total=len(paths)) as advance, warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            parallel(read, strides(len(paths), _AT_A_TIME))

    def find(self, ours: Ints, theirs: Ints, tested: Ints, *, both_ways: bool) -> Pairs:
        has_a_shape = self._shapes.sum(axis=1) > 0
        ours, theirs, _ = nearest(
            self._shapes,
            ours[has_a_shape[ours]],
            theirs[has_a_shape[theirs]],
            _REACH,
            most=_PROPOSALS,
            both_ways=both_ways,
        )
        parts = parallel(lambda part: self._likeness(ours[part], theirs[part]), strides(len(ours), _AT_A_TIME))
        likeness = np.concatenate([[], *parts])
        are_copies = (likeness >= _LEAST_LIKENESS) & (ours != theirs)
        return Pairs(ours[are_copies], theirs[are_copies], likeness[are_copies])

    def describe(self, closeness: float) -> str:
        return f"their edges correlate by {min(closeness, 1):.3f}"

    def _likeness(self, ours: Ints, theirs: Ints) -> Floats:
        """Correlate the edges of each pair, whichever way round fits best."""
        one, other = (_edges(self._thumbnails[items].astype(np.float32)) for items in (ours, theirs))
        mirrorings = (other, other[:, :, ::-1], other[:, ::-1], other[:, ::-1, ::-1])
        fits = [np.einsum(axes, one, mirrored) for mirrored in mirrorings for axes in ("pyx,pyx->p", "pyx,pxy->p")]
        return np.asarray(np.max(fits, axis=0))


def _thumbnail(path: str) -> Array:
    """Give a picture's brightness, squeezed into a square. It is NaN if the file cannot be decoded."""
    try:
        with Image.open(path, formats=_FORMATS) as picture:
            # A JPEG is decoded at a fraction of its size.
            _, box = picture.draft("L", (2 * _SIZE, 2 * _SIZE)) or (None, None)
            grey = picture.convert("F" if picture.mode.startswith(("I", "F")) else "L")
            return np.asarray(grey.resize((_SIZE, _SIZE), Image.Resampling.BILINEAR, box), np.float32)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        cause = f"--near: a picture has more pixels than the limit of {Image.MAX_IMAGE_PIXELS:,}"
        raise AuditError(cause, "Compare a smaller copy of it, or exclude it.", quoted=path) from None
    except Exception:  # A damaged file fails in more ways than Pillow documents.
        return np.full((_SIZE, _SIZE), np.nan, np.float32)


def _edges(pixels: Array) -> Array:
    """Take from each inner pixel the mean of the four around it."""
    around = pixels[:, :-2, 1:-1] + pixels[:, 2:, 1:-1] + pixels[:, 1:-1, :-2] + pixels[:, 1:-1, 2:]
    return _standardised(pixels[:, 1:-1, 1:-1] - around / 4)


def _standardised(pixels: Array) -> Array:
    """Give each picture the mean 0 and the length 1, unless it is blank."""
    pixels = pixels - pixels.mean(axis=(1, 2), keepdims=True)
    length = np.linalg.norm(pixels, axis=(1, 2), keepdims=True)
    return np.asarray(pixels / np.where(length > 0, length, 1))


def as_data_url(path: str | None) -> str:
    """Make a picture small, for a page to hold. It is empty if the file can no longer be read."""
    small = io.BytesIO()
    try:
        with Image.open(path or "", formats=_FORMATS) as picture:
            picture.thumbnail(_SHOWN_SIZE)
            picture.convert("RGB").save(small, "JPEG")
    except (OSError, ValueError):
        return ""
    return f"data:image/jpeg;base64,{b64encode(small.getvalue()).decode()}"
