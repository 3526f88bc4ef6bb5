"""Defines every setting, with its default and its description.

A test checks that the table in `docs/settings.md` has the same defaults and descriptions.
"""

import json
import re
import tomllib
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from pydantic import BeforeValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from foretype.common.names import collection_name
from foretype.errors import ForetypeError

if TYPE_CHECKING:
    from foretype.events.kafka import Kafka
    from foretype.repository.repository import Location

SETTINGS_FILE = "foretype.toml"

_LOOPBACK = ("127.0.0.0/8", "::1/128")
_SCHEMES = {"store": ("postgresql://", "postgres://"), "repository": ("s3://",), "index": ("redis://", "rediss://")}


def _flattened(options: object, prefix: str = "") -> object:
    """Return the options for a library, such as Kafka's client, as a flat dictionary of strings.

    TOML parses `sasl.username = "shop"` as a nested table, so this function restores the dotted name. Options from an
    environment variable arrive as a JSON string, which is parsed first.
    """
    options = json.loads(options or "{}") if isinstance(options, str) else options
    if not isinstance(options, dict):
        return options
    flat: dict[str, str] = {}
    for name, value in options.items():
        if isinstance(value, dict):
            flat |= cast(dict[str, str], _flattened(value, f"{prefix}{name}."))
        else:
            flat[prefix + name] = value if isinstance(value, str) else json.dumps(value, default=str)
    return flat


# The type of a setting whose options are passed on to a library, such as the S3 or Kafka client.
Passed = Annotated[dict[str, str], NoDecode, BeforeValidator(lambda options: _flattened(options))]
Topic = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,249}$")]


class Settings(BaseSettings):
    """The settings of one Foretype process. `load_settings` reads them, and reports errors in plain words."""

    model_config = SettingsConfigDict(env_prefix="FORETYPE_", toml_file=SETTINGS_FILE, extra="forbid", frozen=True)

    data: Path = Field(
        Path("foretype-data"),
        description="The folder that holds the store and the snapshots, unless `store` and `repository` put them "
        "elsewhere.",
    )
    collection: str = Field(
        "default", description="The collection to use when a command or a request doesn't name one."
    )
    host: str = Field(
        "127.0.0.1", description="The address that the public port listens on. `0.0.0.0` opens it to other machines."
    )
    port: int = Field(
        8080, ge=1, le=65535, description="The number of the public port, which serves suggestions and receives events."
    )
    workers: int = Field(
        1,
        ge=1,
        le=256,
        description="The number of processes that answer keystrokes. They share one copy of the index in memory.",
    )
    min_chars: int = Field(
        1,
        ge=1,
        description="The number of characters that must be typed before they are matched. Shorter input gets an "
        "empty list, except that the empty search box still gets suggestions. A Chinese, Japanese or "
        "Korean character counts as two.",
    )
    max_limit: int = Field(
        10, ge=1, le=1000, description="The maximum number of suggestions that a request can ask for."
    )
    cache_seconds: int = Field(
        5, ge=0, description="The number of seconds for which browsers and CDNs may cache a reply."
    )
    reply_cache_mb: int = Field(
        48,
        ge=0,
        description="The size of each worker's cache of frequently requested replies, in megabytes. 0 turns the "
        "cache off.",
    )
    cors_origins: Annotated[tuple[str, ...], NoDecode] = Field(
        ("*",),
        description="The origins whose pages may call the public port, such as `https://shop.example`. `*` allows "
        "any origin.",
    )
    public_url: str = Field(
        "", description="The URL at which browsers reach the public port. Set it if the port is behind a proxy."
    )
    search_url: str = Field(
        "",
        description="The URL of your search results page, with `{searchTerms}` in place of the search text. It is "
        "used in `/opensearch.xml`, which lets a browser add your site as a search engine.",
    )
    admin_host: str = Field("127.0.0.1", description="The address that the admin port listens on.")
    admin_port: int = Field(
        8081, ge=1, le=65535, description="The number of the admin port, which serves the console and the admin API."
    )
    trusted_proxies: Annotated[tuple[str, ...], NoDecode] = Field(
        (),
        description="The IP addresses or networks of your proxies. Foretype believes the `X-Forwarded-For` header "
        "only from these. If `host` is a loopback address, a proxy on the same machine is trusted too, "
        "unless you explicitly set this to an empty list.",
    )
    browser_events_a_minute: int = Field(
        120,
        ge=0,
        description="The number of events without an API key that each worker accepts from one IP address in a "
        "minute. 0 refuses all such events.",
    )
    min_people: int = Field(
        3,
        ge=1,
        description="The privacy floor: how many different people must search for a phrase before it is shown.",
    )
    min_searches: int = Field(
        8,
        ge=1,
        description="The privacy floor for searches that have no user or session id: a phrase is also shown once it "
        "has had this many of them.",
    )
    half_life_days: float = Field(
        7,
        gt=0,
        description="The half-life of a search's long-term weight, in days. That is a quarter of its weight, and "
        "the rest halves every day. Only days with real traffic are counted.",
    )
    window_days: int = Field(
        90,
        ge=1,
        le=365,
        description="The number of days after which a search stops counting. Only days with real traffic are counted.",
    )
    trend_seconds: int = Field(
        600,
        ge=1,
        le=3600,
        description="The length, in seconds, of the recent period in which searches are counted to detect a trend.",
    )
    trend_people: int = Field(
        10,
        ge=2,
        le=200,
        description="A phrase is trending when the number of people who searched for it in the last `trend_seconds` "
        "reaches three times the expected number, plus this many.",
    )
    max_unproven: int = Field(
        500_000,
        ge=1,
        description="The maximum number of phrases from events that are stored while they are still under the "
        "privacy floor. Beyond it, the least searched and oldest are deleted. Browsers' events and "
        "trusted events each have this allowance.",
    )
    fetch_seconds: int = Field(
        600, ge=1, description="The most seconds that downloading a feed, or a file given by its address, may take."
    )
    fetch_megabytes: int = Field(2048, ge=1, description="The largest feed or file that is downloaded, in megabytes.")
    rebuild_seconds: int = Field(
        3600,
        ge=1,
        description="The number of seconds between scheduled builds of the base index. A build is skipped if "
        "nothing has changed.",
    )
    policy_model: str = Field(
        "",
        description="The name or folder of a Hugging Face text classifier that screens phrases. A phrase that it "
        "flags is not shown until you approve it.",
    )
    policy_labels: Annotated[tuple[str, ...], NoDecode] = Field(
        (),
        description="The labels of `policy_model` that flag a phrase. By default, these are the labels that name a "
        "harm, such as `toxic`. You must set this if the model has a label whose meaning Foretype "
        "doesn't know, such as `LABEL_1`.",
    )
    policy_threshold: float = Field(
        0.5,
        gt=0,
        le=1,
        description="A phrase is flagged when `policy_model` gives it at least this score, from 0 to 1, for any of "
        "the `policy_labels`.",
    )
    policy_class: str = Field(
        "", description="Your own classifier, to use instead of `policy_model`, written as `package.module:Class`."
    )
    keep_snapshots: int = Field(
        5,
        ge=2,
        description="The number of snapshots of each collection that are kept, so that you can roll back to them.",
    )
    head_phrases: int = Field(
        500_000,
        ge=1,
        description="When a base is sharded, every reader holds this many of its best phrases, called the head. The "
        "head never has more than a tenth of all the phrases.",
    )
    shard: int | None = Field(
        None, ge=0, description="The number of the shard that this reader serves to the other readers, counting from 0."
    )
    shard_url: str = Field(
        "",
        description="The URL of each shard's server, with `{shard}` in place of the shard's number, such as "
        "`http://shard-{shard}:8080`. Without it, each reader opens all the shards itself.",
    )
    store: str = Field(
        "",
        repr=False,
        description="The `postgresql://` URL of the store. Without it, the store is a SQLite file in the data folder.",
    )
    repository: str = Field(
        "",
        description="Where indexes and rules are published: `s3://bucket/prefix`, or a folder. Without it, they are "
        "published in the data folder.",
    )
    repository_options: Passed = Field(
        {},
        repr=False,
        description="Options for the S3 client, such as `endpoint` and `region`. The usual `AWS_*` environment "
        "variables work too.",
    )
    index: str = Field(
        "",
        repr=False,
        description="A `redis://` URL. If it is set, the control loop keeps a prefix index in that Redis server, "
        "and readers answer keystrokes from it.",
    )
    kafka: str = Field(
        "",
        description="The Kafka brokers, written as `host:port,host:port`. If it is set, events go through Kafka "
        "instead of through files in the data folder.",
    )
    kafka_options: Passed = Field(
        {},
        repr=False,
        description="Properties for the Kafka client, librdkafka, such as `security.protocol` and `sasl.password`.",
    )
    kafka_group: str = Field(
        "foretype", min_length=1, description="The Kafka consumer group that the control nodes join."
    )
    kafka_search_topic: Topic = Field("search-events", description="The Kafka topic that carries search events.")
    kafka_product_topic: Topic = Field(
        "product-events", description="The Kafka topic that carries changes to products."
    )
    kafka_dead_letter_topic: Topic = Field(
        "foretype-dead-letters",
        description="The Kafka topic to which messages are sent if they can't be parsed or stored.",
    )

    def proxies(self) -> tuple[str, ...]:
        """Return the networks whose `X-Forwarded-For` header is trusted.

        If the public port listens on loopback, only this machine can reach it. So loopback addresses are trusted too,
        unless `trusted_proxies` is explicitly set to an empty list.
        """
        try:
            is_loopback = ip_address(self.host).is_loopback
        except ValueError:
            is_loopback = self.host == "localhost"
        trusts_none = "trusted_proxies" in self.model_fields_set and not self.trusted_proxies
        return self.trusted_proxies + (_LOOPBACK if is_loopback and not trusts_none else ())

    def location(self) -> "Location":
        from foretype.repository.repository import Location

        return Location(self.data, self.repository, self.repository_options)

    def kafka_cluster(self) -> "Kafka":
        from foretype.events.kafka import Kafka

        return Kafka(self.kafka, self.kafka_search_topic, self.kafka_options)

    @field_validator("store", "repository", "index")
    @classmethod
    def _url(cls, url: str, about: ValidationInfo) -> str:
        schemes = _SCHEMES[str(about.field_name)]
        if url and not url.startswith(schemes) and (about.field_name != "repository" or "://" in url):
            raise ValueError(f"it must start with {' or '.join(schemes)}")
        rest = url.partition("://")[2]
        # Refuse a password that has an unescaped /, ?, # or @. Some of the password would be parsed as the host's name,
        # and would then be revealed in error messages.
        if rest.count("@") > min(1, re.split("[/?#]", rest)[0].count("@")):
            raise ValueError("write any / ? # or @ in its password as %2F %3F %23 or %40")
        return url

    @field_validator("shard_url")
    @classmethod
    def _template(cls, url: str) -> str:
        if url and not (url.startswith(("http://", "https://")) and "{shard}" in url):
            raise ValueError("it must be an http:// URL that has {shard} where the shard's number goes")
        return url

    @field_validator("collection")
    @classmethod
    def _collection(cls, name: str) -> str:
        return collection_name(name)

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, networks: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ip_network(network, strict=False)) for network in networks)

    @field_validator("cors_origins", "trusted_proxies", "policy_labels", mode="before")
    @classmethod
    def _comma_separated(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings(**options: Any) -> Settings:
    """Return the settings, or raise `ForetypeError` to say which one is invalid and where to change it.

    Each setting is taken from the first of these that gives it: `options` (where None means not given), a `FORETYPE_*`
    environment variable, the settings file, and the default.
    """
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ForetypeError(f"{SETTINGS_FILE} is not valid TOML in UTF-8: {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        if fault["type"] == "extra_forbidden":
            known = ", ".join(Settings.model_fields)
            raise ForetypeError(f"{SETTINGS_FILE} has an unknown setting, {name}. The settings are: {known}.") from None
        where = f"--{name.replace('_', '-')}" if options.get(name) is not None else None
        # Don't quote the value of a setting that is marked `repr=False`, because it may contain a password.
        given = repr(fault["input"]) if Settings.model_fields[name].repr else "used"
        raise ForetypeError(
            f"The setting {name} can't be {given}: {fault['msg'].removeprefix('Value error, ')}. "
            f"Change {where or f'FORETYPE_{name.upper()}, or {name} in {SETTINGS_FILE}'}."
        ) from None
