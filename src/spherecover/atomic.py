"""Write a file whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spherecover.errors import InputError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write to, which replaces ``path`` once the block ends without an error.

    A path that cannot be written raises ``InputError`` on entry, so work done inside the block is
    not wasted. As with a plain write, a symbolic link is followed and an earlier file keeps its
    permissions. A device or a pipe cannot be replaced, and is yielded itself.
    """
    path = Path(path)
    with _naming(path):
        is_stream = path.exists() and not (path.is_file() or path.is_dir())
    if is_stream:
        yield path
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    with _naming(path):
        mode = _mode_if_writable(target)
        draft.touch(0o666 if mode is None else 0o600, exist_ok=False)
    try:
        yield draft
        with _naming(path):
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if mode is not None:
                draft.chmod(mode)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _mode_if_writable(target: Path) -> int | None:
    """Return an earlier file's permissions. Opening it shows up a read-only or locked file."""
    try:
        with target.open("r+b"):
            return stat.S_IMODE(target.stat().st_mode)
    except FileNotFoundError:
        return None


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Report a failure under the user's path, not the draft's."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
