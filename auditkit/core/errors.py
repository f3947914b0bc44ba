"""Every error that auditkit raises on purpose. Each message names the cause and the remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class AuditkitError(Exception):
    """The root of auditkit's errors."""


class InputError(AuditkitError):
    """The work could not start: usage, input or credentials."""


class StoreError(AuditkitError):
    """The store could not be read or written."""


class ModerationError(AuditkitError):
    """An upload got no verdict. It has not passed."""


class UnusableImageError(InputError):
    """One file cannot be used as an image."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run, and every answer that had arrived is stored."""

    def __init__(self, run: str) -> None:
        super().__init__(run)
        self.run = run


def require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)


def require_run_name(name: str | None) -> None:
    plain = name is None or (name.isprintable() and name not in ("", "latest"))
    require(plain, "--name takes one line of plain text, other than 'latest'.")


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Around the import of a library that only one of auditkit's extras installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}. In auditkit\'s folder, run: pip install ".[{name}]"') from None


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    choices = f" Choose from: {some(by_folded.values(), 30)}." if by_folded else " There are none to choose from."
    return InputError(f"Unknown {kind} '{name}'.{hint}{choices}")


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if len(listed) > most else "")
