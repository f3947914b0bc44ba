"""From `NAME[:key=value,...]` to a provider: built in, from a plugin, or from auditkit.toml."""

import inspect
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from auditkit.core.errors import InputError, require, unknown
from auditkit.core.settings import PathLike, ProviderRecord
from auditkit.providers.base import Provider
from auditkit.providers.config import config_path, configured_providers
from auditkit.providers.function import FunctionOptions, FunctionProvider, Moderator
from auditkit.providers.specs import parse, spelled, validated

PLUGIN_GROUP = "auditkit.providers"
BUILT_IN = {
    "local": "auditkit.providers.local.provider:LocalProvider",
    "openai": "auditkit.providers.hosted.openai:OpenAI",
    "rekognition": "auditkit.providers.hosted.rekognition:Rekognition",
    "safesearch": "auditkit.providers.hosted.safesearch:SafeSearch",
    "azure": "auditkit.providers.hosted.azure:Azure",
}
ENDPOINT = EntryPoint("http", "auditkit.providers.hosted.endpoint:Endpoint", PLUGIN_GROUP)
DEFENCE = EntryPoint("defence", "auditkit.providers.defences.defence:Defence", PLUGIN_GROUP)
DEEPEST_DEFENCE = 4

ProviderLike = str | Provider[Any] | Moderator


def installed() -> dict[str, EntryPoint]:
    """Built-in providers and plugins. A plugin cannot take a built-in name."""
    built_in = {name: EntryPoint(name, target, PLUGIN_GROUP) for name, target in BUILT_IN.items()}
    return built_in | {entry.name.lower(): entry for entry in entry_points(group=PLUGIN_GROUP)} | built_in


def create(source: ProviderLike, config: PathLike | None = None) -> tuple[Provider[Any], ProviderRecord]:
    """The provider, not yet opened, and what a run stores about it."""
    spec, typed = None, None
    if isinstance(source, str):
        name, typed = parse(source)
        provider, spec = _from_name(name, typed, config), spelled(name, typed)
    elif isinstance(source, Provider):
        provider = source
    elif callable(source):
        provider = FunctionProvider(FunctionOptions(), source, getattr(source, "__name__", type(source).__name__))
    else:
        raise InputError(f"A provider is a name, a function or a Provider, not {type(source).__name__}.")
    settings = provider.decisive()
    named = provider.options.model_fields_set if typed is None else typed
    label = spelled(provider.name, {key: settings[key] for key in sorted(named) if key in settings})
    common = dict(provider.common_categories)
    return provider, ProviderRecord(
        label,
        spec,
        settings,
        provider.describe_rule(),
        provider.destination,
        provider.price,
        common,
        is_local=provider.is_local,
    )


def _from_name(
    name: str, typed: dict[str, str], config: PathLike | None, within: tuple[str, ...] = ()
) -> Provider[Any]:
    """`within` are the defences that wrap this provider."""
    entries, configured = installed() | {DEFENCE.name: DEFENCE}, configured_providers(config)
    where, options = f"provider '{name}'", dict(configured.get(name, {}))
    kind = name
    if name in configured:
        where += f" in {config_path(config)}"
        kind = str(options.pop("type", name if name in entries else "http")).lower().replace("defense", DEFENCE.name)
        entries["http"] = ENDPOINT
        if name in entries and kind != name:
            raise InputError(f"The {where} takes the name of an installed provider. Give it another.")
    require(
        len(within) < DEEPEST_DEFENCE, f"The {where} wraps itself, or too many defences. Name another provider in it."
    )
    if kind not in entries:
        raise unknown("provider", kind, [*entries, *configured])
    try:
        target = entries[kind].load()
    except Exception as error:
        raise InputError(f"The {where} failed to load: {error!r}. Reinstall or remove its package.") from None
    if not (inspect.isclass(target) and issubclass(target, Provider)):
        return FunctionProvider(validated(FunctionOptions, options | typed, where), target, name)
    settings = validated(target.options_type, options | typed, where)
    parts = (
        [[_from_name(*parse(spec), config, (*within, name)) for spec in settings.provider]]
        if kind == DEFENCE.name
        else []
    )
    provider: Provider[Any] = target(settings, *parts)
    provider.name = name
    return provider
