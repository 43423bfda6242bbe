"""Look at files and folders, on this machine or in an S3 bucket. A path in a bucket is its whole URL."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

BUCKET = "s3://"


class BucketError(Exception):
    """A bucket did not give what was asked. This is no AuditError, since a guess passes over a file that raises one."""


def is_remote(path: str) -> bool:
    return path.startswith(BUCKET)


def is_file(path: str) -> bool:
    return bool(_info(path).is_file) if is_remote(path) else os.path.isfile(path)


def is_folder(path: str) -> bool:
    return bool(_info(path).type.name == "Directory") if is_remote(path) else os.path.isdir(path)


def size_of(path: str) -> int:
    return int(_info(path).size or 0) if is_remote(path) else os.path.getsize(path)


def entries_of(folder: str) -> dict[str, bool]:
    """Name all that is in a folder, and say of each whether it is a folder too."""
    if not is_remote(folder):
        with os.scandir(folder or os.curdir) as entries:
            return {entry.name: entry.is_dir() for entry in entries}
    from pyarrow.fs import FileSelector

    with _reaching(folder) as (bucket, key):
        return {entry.base_name: not entry.is_file for entry in bucket.get_file_info(FileSelector(key))}


class RemoteFile(io.BytesIO):
    """An object in a bucket. Each read fetches only the bytes that it asks for."""

    def __init__(self, url: str) -> None:
        self._url = url
        with _reaching(url) as (bucket, key):
            self._file = bucket.open_input_file(key)
        self.seek = self._file.seek  # type: ignore[method-assign]
        self.tell = self._file.tell  # type: ignore[method-assign]

    def read(self, size: int | None = -1) -> bytes:
        with _reaching(self._url):
            return bytes(self._file.read(None if size == -1 else size))


def _info(url: str) -> Any:
    with _reaching(url) as (bucket, key):
        return bucket.get_file_info(key)


@contextmanager
def _reaching(url: str) -> Iterator[tuple[Any, str]]:
    """Give Arrow's file system for a URL and the path in it. Whatever then fails is a BucketError."""
    path = url.removeprefix(BUCKET).rstrip("/")
    try:
        yield _connect(path.partition("/")[0]), path
    except FileNotFoundError:
        raise BucketError(f"{url} does not exist") from None
    except (OSError, ValueError, NotImplementedError) as error:
        raise BucketError(f"{url} could not be read: {str(error).rstrip('.')}") from None


@cache
def _connect(bucket: str) -> Any:
    """Arrow finds the credentials, the region and any other endpoint where the AWS tools do."""
    from pyarrow.fs import FileSystem

    filesystem, _ = FileSystem.from_uri(BUCKET + bucket)
    return filesystem
