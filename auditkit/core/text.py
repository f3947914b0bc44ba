"""Reading the text files that people write: lists and settings."""

from pathlib import Path

from charset_normalizer import from_bytes

from auditkit.core.errors import InputError


def read_text(path: Path, max_megabytes: int) -> str:
    try:
        if path.stat().st_size > max_megabytes << 20:
            raise InputError(f"{path} is larger than {max_megabytes} MB. Check the path, or split the file.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return str(text)
