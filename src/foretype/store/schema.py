"""The tables as they are today. A change here needs a migration; a test compares the two."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, MetaData, Table, Text

REVISION = "0001"

metadata = MetaData()

collections = Table(
    "collections",
    metadata,
    Column("name", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),  # goes up with each change that a base must show
)

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("revision", BigInteger),  # at which it was switched on: the order of imports
    Column("replaces", Boolean, nullable=False),
    Column("language", Text),
    Column("files", Text, nullable=False),
    Column("digest", Text, nullable=False),  # of the files' contents and the options that they were read with
    Column("touched", Double, nullable=False),  # when it was last written to, in seconds since the epoch
    sqlite_autoincrement=True,
)

imported_phrases = Table(
    "imported_phrases",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("identity", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("weight", Double, nullable=False),
    # JSON, or NULL where the file had no such column, and so leaves an earlier import's value standing
    Column("readings", Text),
    Column("categories", Text),
    Column("data", Text),
    sqlite_with_rowid=False,
)
