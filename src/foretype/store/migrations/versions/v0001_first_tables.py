"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "collections",
        Column("name", Text, primary_key=True),
        Column("revision", BigInteger, nullable=False),
    )
    op.create_table(
        "imports",
        Column("id", Integer, primary_key=True),
        Column("collection", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("revision", BigInteger),
        Column("replaces", Boolean, nullable=False),
        Column("language", Text),
        Column("files", Text, nullable=False),
        Column("digest", Text, nullable=False),
        Column("touched", Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "imported_phrases",
        Column("import_id", Integer, primary_key=True),
        Column("identity", Text, primary_key=True),
        Column("text", Text, nullable=False),
        Column("weight", Double, nullable=False),
        Column("readings", Text),
        Column("categories", Text),
        Column("data", Text),
        sqlite_with_rowid=False,
    )
