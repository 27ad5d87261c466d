"""What a file holds, and what its name promises."""

import re
from contextlib import suppress
from pathlib import Path

from ssp.core.errors import InputError
from ssp.storage.files import compression_of, open_text, plain_suffix

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"

_NEVER_WRITTEN = re.compile(
    r"\.(xlsx?|ods|docx?|rtf|pptx|zip|tar|tgz|bgz|7z|rar|lz4|lzma|parquet|feather|arrow|sqlite|np[yz]|pkl|pickle|rds|mat"
    r"|xml|ya?ml|jpe?g|gif|tiff?|bmp|webp|e?ps)"
)
_NOT_TABLES = re.compile(r"\.(jsonl?|pdf|png|svg|html?|h5|hdf5)")
_LONGEST_HEADER = 10_000


def check_suffix(path: str, kind: str) -> None:
    suffix = plain_suffix(path)
    if _NEVER_WRITTEN.fullmatch(suffix) or (kind == "table" and _NOT_TABLES.fullmatch(suffix)):
        raise InputError(f"cannot write {path}: ssp does not write {kind} files as {suffix}; choose another suffix")
    if compression_of(path) and kind in ("model", "encoder", "embeddings"):
        raise InputError(f"cannot write {path}: {kind} files are not compressed; end the name in .h5")


def kind_of(path: Path) -> str | None:
    """The kind of an ssp file, by its content. None for a missing file, or for any other."""
    with suppress(OSError, InputError):
        with path.open("rb") as file:
            signature = file.read(len(HDF5_SIGNATURE))
        return _kind_of_hdf5(path) if signature == HDF5_SIGNATURE else _kind_of_text(path)
    return None


def _kind_of_hdf5(path: Path) -> str | None:
    from ssp.storage.container import container_kind

    return container_kind(path)


def _kind_of_text(path: Path) -> str | None:
    with open_text(path) as text:
        columns = set(re.split(r"[\t,]", text.readline(_LONGEST_HEADER).strip()))
    if {"id", "file"} <= columns <= {"id", "file", "sequence_hash"}:
        return "folder index"
    if not {"id", "sequence"} <= columns:
        return None
    if "confidence" in columns and "cluster" not in columns:
        return "predictions"
    return "table" if columns & {"ss3", "ss8", "mask", "cluster"} else None
