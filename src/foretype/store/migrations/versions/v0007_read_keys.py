"""Let an API key belong to one collection."""

from alembic import op
from sqlalchemy import Column, types

revision = "0007"
down_revision = "0006"

Text = types.Text().with_variant(types.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("keys", Column("collection", Text))
