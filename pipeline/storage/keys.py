"""Keys in the system's keyring, since they are never written to the library."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pipeline.errors import SettingError
from pipeline.notes import note
from pipeline.settings import Settings

_SERVICE = "glassrag"


def has_keyring() -> bool:
    import keyring

    return keyring.get_keyring().priority >= 1  # below that are the stand-ins and the unencrypted files


def keep_key(settings: Settings, name: str, key: str) -> None:
    """`name` is that of the setting, such as "brave_key"."""
    import keyring

    try:
        keyring.set_password(_SERVICE, _entry(settings, name), key)
    except Exception as error:  # each system's backend has errors of its own
        raise SettingError(
            note("The system's keyring did not take the key, so it lasts until Glassrag stops.")
        ) from error


def key_for(settings: Settings, name: str) -> str | None:
    """Opens the keyring, which may ask for a password, only if the user chose to keep the key there."""
    if getattr(settings, name) or getattr(settings, f"{name}_store") != "keyring":
        return getattr(settings, name)
    import keyring

    with suppress(Exception):  # a locked keyring is a missing key, which the page and the server both report
        return keyring.get_password(_SERVICE, _entry(settings, name))
    return None


def forget_key(settings: Settings, name: str) -> None:
    if getattr(settings, f"{name}_store") == "keyring":
        import keyring

        with suppress(Exception):  # it may have been deleted by hand
            keyring.delete_password(_SERVICE, _entry(settings, name))


def with_provider_keys(settings: Settings) -> Settings:
    keys: dict[str, Any] = {name: key_for(settings, name) for name in ("tavily_key", "brave_key")}
    return replace(settings, **keys)


def _entry(settings: Settings, name: str) -> str:
    """A language model's key is filed under its address, so that no other server can be sent it."""
    return f"{settings.llm_url if name == 'llm_key' else name} for {settings.home}"
