"""A server's key in the system's keyring. It is filed under the address, so that no other server can be sent it."""

from contextlib import suppress

from pipeline.errors import SettingError
from pipeline.settings import Settings

_SERVICE = "glassrag"


def has_keyring() -> bool:
    import keyring

    return keyring.get_keyring().priority >= 1  # below that are the stand-ins and the unencrypted files


def keep_key(settings: Settings, key: str) -> None:
    import keyring

    try:
        keyring.set_password(_SERVICE, _entry(settings), key)
    except Exception as error:  # each system's backend has errors of its own
        raise SettingError("The system's keyring did not take the key, so it lasts until Glassrag stops.") from error


def key_for(settings: Settings) -> str | None:
    """Opens the keyring, which may ask for a password, only if the user chose to keep the key there."""
    if settings.llm_key or settings.llm_key_store != "keyring":
        return settings.llm_key
    import keyring

    with suppress(Exception):  # a locked keyring is a missing key, which the page and the server both report
        return keyring.get_password(_SERVICE, _entry(settings))
    return None


def forget_key(settings: Settings) -> None:
    if settings.llm_key_store == "keyring":
        import keyring

        with suppress(Exception):  # it may have been deleted by hand
            keyring.delete_password(_SERVICE, _entry(settings))


def _entry(settings: Settings) -> str:
    return f"{settings.llm_url} for {settings.home}"
