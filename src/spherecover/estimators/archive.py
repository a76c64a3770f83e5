"""The model file: a tree of records as JSON, with its arrays beside it in one ``.npz``.

Reading is led by the type hints of the record that the caller expects. The file never names a
type to import or a function to call, and never makes us allocate more than its own size.
"""

import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.lib import format as npy

from spherecover.atomic import atomic_write
from spherecover.errors import InputError

FORMAT = "spherecover"
VERSION = 1
_METADATA = "metadata.json"
_SCALARS = (str, int, float, bool, type(None))


def write_archive(path: str | os.PathLike[str], **trees: Any) -> None:
    """Save named trees of records, tuples, dicts, arrays and scalars."""
    arrays: dict[str, np.ndarray] = {}
    packed = {name: _pack(tree, name, arrays) for name, tree in trees.items()}
    metadata = json.dumps({"format": FORMAT, "version": VERSION, **packed}, indent=1)
    # A bare ZipInfo has a fixed date, so that the same model gives the same bytes.
    with atomic_write(path) as draft, zipfile.ZipFile(draft, "w") as members:
        members.writestr(zipfile.ZipInfo(_METADATA), metadata)
        for name, array in arrays.items():
            with members.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


def _pack(value: Any, place: str, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OT":
            return {"objects": _pack(value.tolist(), place, arrays)}
        arrays[f"{place}.npy"] = value
        return {"array": f"{place}.npy"}
    if hasattr(value, "_fields"):
        fields = {k: _pack(v, f"{place}.{k}", arrays) for k, v in value._asdict().items()}
        return {"record": type(value).__name__, "fields": fields}
    if isinstance(value, dict):
        return {"items": _pack(list(value.items()), place, arrays)}
    if isinstance(value, tuple | list):
        return [_pack(item, f"{place}.{i}", arrays) for i, item in enumerate(value)]
    raise InputError(
        f"A model file holds text and numbers, so {value!r} cannot be saved ({place})."
    )


class Archive:
    """An open model file."""

    def __init__(self, members: zipfile.ZipFile, size: int) -> None:
        self._members = members
        self._unread = size
        self.metadata = json.loads(members.read(self._claim(_METADATA)))

    def read(self, name: str, hint: Any) -> Any:
        """Rebuild the tree of that name, which must have the type ``hint``."""
        return self._unpack(self.metadata[name], hint, name)

    def _unpack(self, node: Any, hint: Any, place: str) -> Any:
        options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        hint = next((option for option in options if _fits(node, option)), None)
        if hint is None:
            raise InputError(f"{place} has the wrong type")
        match node:
            case list():
                hints = get_args(hint) or (Any, ...)
                hints = hints[:1] * len(node) if hints[-1] is ... else hints
                return tuple(self._unpack(*pair, place) for pair in zip(node, hints, strict=True))
            case {"record": _, "fields": fields}:
                types = get_type_hints(hint).items()
                return hint(*(self._unpack(fields[k], t, f"{place}.{k}") for k, t in types))
            case {"items": items}:
                return dict(self._unpack(items, tuple, place))
            case {"objects": items}:
                return np.fromiter(self._unpack(items, tuple, place), object)
            case {"array": name}:
                return self._array(name)
        return node

    def _array(self, name: str) -> np.ndarray:
        info = self._claim(name)
        with self._members.open(info) as member:
            npy.read_magic(member)
            shape, _, dtype = npy.read_array_header_1_0(member)
            claimed = math.prod(shape) * dtype.itemsize
            if dtype.itemsize == 0 or claimed != info.file_size - member.tell():
                raise InputError(f"{name!r} does not hold the array that it claims")
            member.seek(0)
            array = npy.read_array(member, allow_pickle=False)
        return array.astype(dtype.newbyteorder("="), copy=False)

    def _claim(self, name: str) -> zipfile.ZipInfo:
        """Charge a member to the file's size. Members are stored, so they cannot add up to more."""
        info = self._members.getinfo(name)
        self._unread -= info.file_size
        if info.compress_type != zipfile.ZIP_STORED or self._unread < 0:
            raise InputError(f"{name!r} is compressed, or claims more than the file holds")
        return info


def _fits(node: Any, hint: Any) -> bool:
    """Tell whether a JSON node has the outward form of that type."""
    kind = get_origin(hint) or hint
    match node:
        case list():
            return kind in (tuple, Any)
        case {"record": name, "fields": _}:
            return hasattr(kind, "_fields") and kind.__name__ == name
        case {"items": _}:
            return kind in (dict, Any)
        case {"objects": _} | {"array": _}:
            return kind is np.ndarray
        case dict():
            return False
    if kind is Literal:
        return node in get_args(hint)
    return kind in (type(node), Any) or (kind is float and type(node) is int)


@contextmanager
def open_archive(path: str | os.PathLike[str]) -> Iterator[Archive]:
    """Open a model file. Whatever goes wrong inside the block is reported as damage to it."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        with _failing_as(f"{path} is not a spherecover model, or is cut short"):
            archive = Archive(zipfile.ZipFile(file), os.fstat(file.fileno()).st_size)
            version = archive.metadata["version"]
            if archive.metadata["format"] != FORMAT or type(version) is not int or version < 1:
                raise InputError("its metadata names another format")
        if version > VERSION:
            raise InputError(
                f"{path} is in version {version} of the model format, and this release reads up "
                f"to version {VERSION}. Upgrade with: pip install --upgrade spherecover"
            )
        with _failing_as(f"{path} is damaged"):
            yield archive


@contextmanager
def _failing_as(verdict: str) -> Iterator[None]:
    # On arbitrary bytes, zipfile, json and NumPy raise a dozen kinds of error between them.
    try:
        yield
    except InputError as error:
        raise InputError(f"{verdict}: {error}") from None
    except Exception as error:
        raise InputError(f"{verdict}.") from error


def check_array(
    name: str, array: np.ndarray, kind: str, shape: tuple[int, ...], below: float | None = None
) -> None:
    """Refuse a loaded array unless it is finite, of that kind and shape, and in [0, below)."""
    sound = array.dtype.kind == kind and array.shape == shape and np.isfinite(array).all()
    if not sound or (below is not None and not ((array >= 0) & (array < below)).all()):
        raise InputError(f"its {name} do not fit the rest of the model")
