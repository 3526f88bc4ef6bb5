"""Add feeds, and let an import belong to one."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, types

revision = "0006"
down_revision = "0005"

Text = types.Text().with_variant(types.Text(collation="C"), "postgresql")
Integer = types.Integer().with_variant(BigInteger, "postgresql")


def upgrade() -> None:
    op.add_column("imports", Column("feed", Integer))
    op.create_table(
        "feeds",
        Column("id", Integer, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("collection", "url", "options")),
        *(Column(name, Double, nullable=False) for name in ("every", "due")),
        *(Column(name, Double) for name in ("checked", "changed")),
        *(Column(name, Text) for name in ("error", "etag", "modified", "digest")),
        Column("size", Integer, nullable=False),
        sqlite_autoincrement=True,
    )
