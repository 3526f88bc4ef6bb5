from foretype.cli import options
from foretype.cli.output import print_published


def build(data: options.Data = None, collection: options.Collection = None) -> None:
    """Build a snapshot from the store, and serve it."""
    from foretype.control import snapshots

    with options.workspace(data, collection) as workspace:
        print_published(snapshots.build_now(workspace))
