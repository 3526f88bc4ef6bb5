from pathlib import Path
from typing import Annotated

import typer

from foretype.cli import options
from foretype.cli.serve import start

SAMPLE = Path(__file__).with_name("made-up-shop.csv")
GREETING = "The shop, its products and their weights are made up. Try: ao th, すに, 耳机, 갑, tsh, lete, wirless."


def demo(
    host: options.Host = None,
    port: options.Port = None,
    admin_port: options.AdminPort = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the demo's data here.  [default: a temporary folder]")
    ] = None,
    collection: Annotated[str, typer.Option(metavar="NAME", help="The collection to put the sample in.")] = "demo",
) -> None:
    """Serve a small made-up shop, with a page to type in."""
    from tempfile import TemporaryDirectory

    from foretype.control.importing import ImportOptions
    from foretype.settings import load_settings

    with TemporaryDirectory(prefix="foretype-demo-") as temporary:
        settings = load_settings(
            data=data or Path(temporary), collection=collection, host=host, port=port, admin_port=admin_port
        )
        start(settings, [SAMPLE], ImportOptions(language="vi"), greeting=GREETING)
