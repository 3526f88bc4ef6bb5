"""The store's tables. Any change here needs a migration: a test checks that the migrations create these tables.

All times are in seconds since 1970, and all days are in days since 1970. An `import_id` column holds the id of a batch
in the `imports` table. If an identity or a key is too long for the database to index, its column holds a shortened
form: see `long_texts`.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, MetaData, Table, text, types

REVISION = "0007"  # the id of the latest migration, which is unrelated to a collection's revision

# These types make PostgreSQL behave as SQLite does: text sorts by code point, as in Python, and integers have 64 bits.
Text = types.Text().with_variant(types.Text(collation="C"), "postgresql")
Integer = types.Integer().with_variant(BigInteger, "postgresql")

metadata = MetaData()

collections = Table(
    "collections",
    metadata,
    Column("name", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),  # goes up with each change to the collection
    # The next three columns hold the revisions of the last change that needs a new base, the last import of products
    # (or its undoing), and the last erasure.
    Column("base_revision", BigInteger, nullable=False),
    Column("products_revision", BigInteger, nullable=False),
    Column("erased_revision", BigInteger, nullable=False),
    # A deleted collection keeps its row, so that its revisions keep rising if the name is used again.
    Column("is_deleted", Boolean, nullable=False),
    # The revision at which a sent product last went on sale, went off sale or changed its text. Prices don't count.
    Column("wording_revision", BigInteger, nullable=False),
)

# Each row describes one batch. The module `store.imports` explains the values of `state`.
imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("revision", BigInteger),  # the revision at which the import took effect; imports apply in this order
    Column("kinds", Text, nullable=False),  # the batch's kinds of row, such as "phrases searches"
    Column("replaces", Boolean, nullable=False),  # whether the import replaces all earlier rows of its `kinds`
    Column("language", Text),
    Column("files", Text, nullable=False),
    # For an import, `digest` is a hash of its files and of the options that they were read with.
    Column("digest", Text, nullable=False),
    Column("touched", Double, nullable=False),  # when the batch was created, or when its import last wrote to it
    # `notes` is in MessagePack. The "numbers" batch keeps the catalogue's long numbers in it, such as barcodes.
    Column("notes", LargeBinary),
    # The reference weight that applies from this import onwards. It is normally the greatest imported weight, and sets
    # how much one searcher adds to a score: see `learn.weights`.
    Column("reference_weight", Double),
    Column("feed", Integer),  # the id of the feed that the rows came from, if they did
    sqlite_autoincrement=True,
)

# `store.feeds.Feed` explains these columns.
feeds = Table(
    "feeds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("options", Text, nullable=False),
    Column("every", Double, nullable=False),
    Column("due", Double, nullable=False),
    Column("checked", Double),
    Column("changed", Double),
    Column("error", Text),
    Column("etag", Text),
    Column("modified", Text),
    Column("digest", Text),
    Column("size", Integer, nullable=False),
    sqlite_autoincrement=True,
)

imported_phrases = Table(
    "imported_phrases",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("identity", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("weight", Double, nullable=False),
    # The next three columns hold JSON. NULL means that the file had no such column, so an earlier import's value stays.
    Column("readings", Text),
    Column("categories", Text),
    Column("data", Text),
    sqlite_with_rowid=False,
)

searches = Table(
    "searches",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("identity", Text, primary_key=True),
    # A batch of events has a row for each phrase and day, which keeps rows small. An import has one row for each
    # phrase, which covers all days and has a `day` of 0.
    Column("day", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    # `text` is the most popular spelling, and `votes` is its number of searches in imported counts. `ballots`, below,
    # holds a sample of the searchers' spellings: see `spellings.Spelt`.
    Column("votes", Double, nullable=False),
    Column("sketch", LargeBinary, nullable=False),
    Column("recent", LargeBinary),  # the latest searchers, each with the time of their search: see `searches.latest`
    Column("arrived", Double, nullable=False),  # when a search was last added to the row
    Column("ballots", LargeBinary),
    Column("clicks", LargeBinary),  # which products the searchers clicked or bought: see `store.clicks`
    sqlite_with_rowid=False,
)

traffic = Table(
    "traffic",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("searches", Double, nullable=False),
    Column("searchers", Double, nullable=False),
    Column("events", Integer, nullable=False),
    Column("seen", LargeBinary),  # a bitmap of the day's searchers (see `traffic.Day`); NULL for an import
    sqlite_with_rowid=False,
)

recent_traffic = Table(
    "recent_traffic",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("second", BigInteger, primary_key=True),
    Column("searches", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# This table counts how often visitors selected the suggestion at each position in the list.
choices = Table(
    "choices",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),  # 0 if the event gave no position
    Column("count", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# This table lists the spool files whose events are already stored, so that no file is stored twice.
stored_spool_files = Table("stored_spool_files", metadata, Column("name", Text, primary_key=True))

kafka_positions = Table(
    "kafka_positions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("partition", Integer, primary_key=True),
    Column("offset", BigInteger, nullable=False),
)

kafka_backlog = Table(
    "kafka_backlog",
    metadata,
    Column("name", Text, primary_key=True),  # the topic's name
    Column("partition", Integer, primary_key=True),
    Column("topic", Text, nullable=False),  # the topic's id, as in `kafka_positions`
    Column("next_offset", BigInteger, nullable=False),  # the offset that Kafka would give to a new message
    Column("checked", Double, nullable=False),  # when Kafka was last asked about the partition
    Column("lost", BigInteger, nullable=False),  # how many messages Kafka deleted before they were read
    Column("lost_at", Double, nullable=False),
)

# Only PostgreSQL uses the tables `lease` and `secret`. The lease says which node is the publisher. A SQLite store has a
# lock file and a secret file instead.
lease = Table(
    "lease",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("term", BigInteger, nullable=False),
    Column("renewed", Double, nullable=False),
)
secret = Table("secret", metadata, Column("key", LargeBinary, primary_key=True))

products = Table(
    "products",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("id", Text, primary_key=True),
    # Among one product's rows, the one with the highest `revision` is current.
    Column("revision", BigInteger, nullable=False),
    # `products.ProductRow` explains the other columns.
    Column("title", Text),
    Column("brand", Text),
    Column("category", Text),
    Column("weight", Double, nullable=False),
    Column("in_stock", Boolean),
    Column("visible", Boolean),
    Column("deleted", Double),
    Column("parent", Text),
    Column("skus", Text),
    Column("url", Text),
    Column("image", Text),
    Column("price", Text),
    Column("was", Text),
    Column("currency", Text),
    Index(
        "products_by_parent",
        "import_id",
        "parent",
        sqlite_where=text("parent IS NOT NULL"),
        postgresql_where=text("parent IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)

product_times = Table(
    "product_times",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    # The remaining columns say when and where the product's latest update was sent: see `product_times.Stamp`.
    Column("sent", Double, nullable=False),
    Column("removes", Boolean, nullable=False),
    Column("topic", Text, nullable=False),
    Column("partition", Integer, nullable=False),
    Column("offset", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# Each row names a product that was sent since the base of the product index was built.
product_changes = Table(
    "product_changes",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("id", Text, primary_key=True),  # for a variant, the id of its parent
    Column("revision", BigInteger, nullable=False),  # the revision of the product's last change
    sqlite_with_rowid=False,
)

change_log = Table(
    "change_log",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("touched", Double, nullable=False),
    Column("by_owner", Boolean, nullable=False),
    Column("count", Integer, nullable=False),
    Column("phrases", LargeBinary, nullable=False),  # a list of `changes.Change`, in MessagePack
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("identity", Text, primary_key=True),
    Column("approved", Boolean, nullable=False),
    Column("whole", Text),  # the full identity, if the `identity` column holds a shortened form
)

proposals = Table(
    "proposals",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("identity", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("score", Double, nullable=False),
)

erasures = Table(
    "erasures",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("collection", Text, primary_key=True),
    Column("digest", BigInteger, primary_key=True),
    Column("time", Double, nullable=False),
    Column("state", Text, nullable=False),
)

remembered = Table(
    "remembered",
    metadata,
    Column("collection", Text, primary_key=True),  # "*" means every collection
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),  # the value, as JSON
)

# This table lists the API keys. Only a hash of each is stored.
keys = Table(
    "keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("hash", Text, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("collection", Text),  # the collection that a key with the scope "read" is for
)

rules = Table(
    "rules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),  # "*" means every collection
    Column("action", Text, nullable=False),
    Column("rule", Text, nullable=False),  # the rule, as JSON
    Index("rules_by_collection", "collection", "action"),
    sqlite_autoincrement=True,
)

# This table caches the policy classifier's answers, and is shared by all collections.
classified = Table(
    "classified",
    metadata,
    Column("classifier", Text, primary_key=True),
    Column("identity", Text, primary_key=True),
    Column("reason", Text),  # why the classifier flagged the phrase, or NULL if it did not
    sqlite_with_rowid=False,
)

flagged = Table(
    "flagged",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("identity", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("reason", Text, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("who", Text, nullable=False),
    Column("collection", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", Text, nullable=False),
)
