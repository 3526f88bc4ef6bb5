"""The public routes as an ASGI application, to mount in FastAPI, Starlette or Django.

    app.mount("/suggest", create_app(data="/var/lib/foretype"))

It reads what a `foretype` command or server has published, as `foretype serve --only read` does.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from foretype import hosting
from foretype.common.data_folder import protect
from foretype.errors import ForetypeError
from foretype.public.app import PublicApp
from foretype.public.asgi import AsgiApp
from foretype.settings import Settings, load_settings

__all__ = ["create_app"]


def create_app(data: str | Path | None = None, **given: Any) -> AsgiApp:
    """Return the application. Each argument is a setting, and overrides the environment and the settings file.

    Raise `ForetypeError` if a setting is invalid, or if there is neither a data folder nor a `repository`.
    """
    if unknown := given.keys() - Settings.model_fields.keys():
        raise ForetypeError(
            f"There is no setting {min(unknown)}. The settings are: {', '.join(Settings.model_fields)}."
        )
    settings = load_settings(data=data, **given)
    settings = settings.model_copy(update={"data": settings.data.absolute()})
    hosting.check_extras(settings)
    if not (settings.repository or settings.index or (settings.data / "published").is_dir()):
        raise ForetypeError(f"Nothing is published in {settings.data}. Run `foretype import FILE`, or check data.")

    def start() -> PublicApp:
        with suppress(OSError):  # the disk may be read-only
            protect(settings.data)
        hosting.start_mirror(settings)
        return PublicApp(hosting.public_options(settings, has_control=False))

    return AsgiApp(start)
