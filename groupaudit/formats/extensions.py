"""File extensions, and the kinds of file that no reader takes."""

import os

_COMPRESSIONS = {"gz", "zst", "bz2", "xz"}

_IMAGES = {"jpg", "jpeg", "png", "gif", "bmp", "tif", "tiff", "webp", "heic", "avif", "jp2", "ppm", "pgm", "jfif"}
_MEDICAL = {"dcm", "nii", "mha", "mhd", "nrrd", "svs", "ndpi", "edf"}
_AUDIO = {"wav", "flac", "mp3", "ogg", "opus", "m4a", "aac", "aif", "aiff", "sph", "wma"}
_VIDEO = {"mp4", "avi", "mov", "mkv", "webm", "mpg"}
MEDIA_EXTENSIONS = _IMAGES | _MEDICAL | _AUDIO | _VIDEO

_PACKED = {"zip", "bz2", "xz", "zst", "tar", "tgz"}
_PICKLES_AND_OTHER_DATA = {"pkl", "pickle", "pt", "pth", "h5", "hdf5", "mat", "orc", "avro"}
NEVER_TEXT_EXTENSIONS = _PACKED | _PICKLES_AND_OTHER_DATA | MEDIA_EXTENSIONS
"""A file with one of these is refused unless a reader lists it, where any other would be tried as text."""


def extension(path: str) -> str:
    """Return a file's extension in lower case, without its dot or a final suffix such as `.gz`."""
    rest, dot, ending = path.lower().rpartition(".")
    if ending in _COMPRESSIONS:
        _, dot, ending = rest.rpartition(".")
    is_of_a_folder = "/" in ending or os.sep in ending
    return ending if dot and not is_of_a_folder else ""
