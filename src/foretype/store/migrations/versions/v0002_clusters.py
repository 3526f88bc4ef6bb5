"""What a cluster shares; and on PostgreSQL, the order of text and the range of numbers that SQLite has."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, LargeBinary, Text, inspect

revision = "0002"
down_revision = "0001"

_TABLES = """
    collections imports imported_phrases searches traffic recent_traffic choices stored_spool_files products
    product_changes changes verdicts keys rules classified flagged audit kafka_positions lease
"""


def upgrade() -> None:
    op.create_table(
        "kafka_positions",
        Column("topic", Text, primary_key=True),
        Column("partition", Integer, primary_key=True),
        Column("offset", BigInteger, nullable=False),
        Column("timestamp", BigInteger, nullable=False),
    )
    op.create_table(
        "lease",
        Column("name", Text, primary_key=True),
        Column("holder", Text, nullable=False),
        Column("term", BigInteger, nullable=False),
        Column("renewed", Double, nullable=False),
    )
    op.create_table("secret", Column("key", LargeBinary, primary_key=True))
    if op.get_bind().dialect.name != "postgresql":
        return
    for table in _TABLES.split():
        for column in inspect(op.get_bind()).get_columns(table):
            if isinstance(column["type"], Text):
                op.alter_column(table, column["name"], type_=Text(collation="C"))
            elif isinstance(column["type"], Integer):
                op.alter_column(table, column["name"], type_=BigInteger)
                if column.get("autoincrement"):
                    op.execute(f"ALTER SEQUENCE {table}_id_seq AS bigint")
