"""From a path to bytes that can be read twice: standard input, pipes and gzip."""

import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from spherecover.errors import InputError
from spherecover.limits import MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO
from spherecover.progress import stage

STANDARD_STREAM = Path("-")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open a file, unpacked. What comes through a pipe waits in a temporary file."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(path.open("rb"))
        if path == STANDARD_STREAM or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        if first_bytes(file).startswith(b"\x1f\x8b"):
            packed, file = file, cast(BinaryIO, stack.enter_context(gzip.open(file)))
            with stage("Unpacking"):
                while file.read(1 << 20):  # the size that gzip records cannot be trusted
                    check_unpacked(file.tell(), packed.tell())
            file.seek(0)
        yield file


def first_bytes(file: BinaryIO) -> bytes:
    """Return the bytes that tell formats apart, and rewind."""
    file.seek(0)
    start = file.read(64)
    file.seek(0)
    return start


def check_unpacked(unpacked: int, packed: int) -> None:
    """Refuse a small file that unpacks to a huge one."""
    if unpacked > max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed):
        raise InputError(
            f"it unpacks past the limit of {MAX_UNPACKED_BYTES // 10**6} MB or "
            f"{MAX_UNPACKED_RATIO} times its size. Save it as a plain CSV file."
        )
