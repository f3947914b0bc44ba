"""What can be audited from here."""

from concurrent.futures import ThreadPoolExecutor

from auditkit.core.errors import InputError
from auditkit.core.results import ProviderStatus
from auditkit.providers.config import configured_providers
from auditkit.providers.registry import create, installed


def list_providers() -> list[ProviderStatus]:
    """Built-in providers, plugins and those in auditkit.toml, and whether each one's credentials are set."""
    # Some credential chains wait on a cloud's metadata service before they give up.
    with ThreadPoolExecutor() as pool:
        return list(pool.map(_status, dict.fromkeys([*installed(), *configured_providers()])))


def _status(name: str) -> ProviderStatus:
    try:
        provider, _ = create(name)
    except InputError as error:
        return ProviderStatus(name, "", None, False, str(error), [])
    try:
        ready, credentials = True, provider.credentials()
    except InputError as error:
        ready, credentials = False, str(error)
    options = list(provider.options_type.model_fields)
    return ProviderStatus(name, provider.summary, round(provider.price * 1000, 6), ready, credentials, options)
