"""Runs real PostgreSQL, Kafka, Redis and nginx servers, and an S3 emulator, on loopback for tests and benchmarks."""

import importlib.util
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
from support.servers import eventually, free_port

ROOT = Path(__file__).parents[2]
# `.ci/services` installs Solr here, because Solr's package includes the jars of a Kafka broker.
SOLR = ROOT / ".services/solr/libexec/apache-solr"


def need(found, what):
    """Return `found` if it is true. Otherwise skip the test or, in CI, fail it, saying that `what` is missing."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}: see .ci/services")
    return found


def need_extra(module, extra):
    need(importlib.util.find_spec(module), f"the {extra} extra")


def program(name, *folders):
    return need(shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", *folders])), name)


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


class Service:
    """A server process that runs in its own temporary folder. A subclass's `prepare` returns the command to run."""

    user = environment = None

    def __init__(self):
        self.port, self.process = free_port(), None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="foretype-service-"))
        self.folder.chmod(0o755)
        try:
            self.command = [str(word) for word in self.prepare()]
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        with (self.folder / "log").open("a") as log:
            options = {"stdout": log, "stderr": log, "user": self.user, "env": self.environment}
            self.process = subprocess.Popen(self.command, cwd=self.folder, **options)

        def ready():
            assert self.process.poll() is None, (self.folder / "log").read_text()[-3000:]
            return is_listening(self.port) and self.answers()

        eventually(ready, 120)

    def answers(self):
        return True

    def signal(self, number):
        parent = psutil.Process(self.process.pid)
        parent.suspend()  # so that it can't start another child while its children are being listed
        family = [*parent.children(recursive=True), parent]
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(number)
        return family

    def kill(self):
        if self.process and self.process.poll() is None:
            family = self.signal(signal.SIGKILL)
            self.process.wait()
            psutil.wait_procs(family[:-1], 2)


class Postgres(Service):
    _numbers = itertools.count()

    def prepare(self):
        need_extra("psycopg", "postgres")
        binaries = Path(program("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin")))).resolve().parent
        if os.geteuid() == 0:
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        create = [binaries / "initdb", "-D", "data", "-U", "foretype", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--locale=C"], cwd=self.folder, user=self.user, check=True, capture_output=True)
        return [binaries / "postgres", "-D", "data", "-p", self.port, "-h", "127.0.0.1", "-k", self.folder]

    def answers(self):
        import psycopg

        with suppress(psycopg.OperationalError):
            return self.query("SELECT 1")
        return False

    def url(self, name):
        return f"postgresql://foretype@127.0.0.1:{self.port}/{name}"

    def query(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def database(self):
        """Create a database and return its URL. Like most real databases, it sorts text by locale, not by bytes."""
        name = f"shop{next(self._numbers)}"
        self.query(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
        return self.url(name)


class S3(Service):
    _numbers = itertools.count()

    def prepare(self):
        return [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", self.port]

    def bucket(self, name=None):
        """Create a bucket, and return the Foretype settings that use it as the repository."""
        name, endpoint = name or f"shop{next(self._numbers)}", f"http://127.0.0.1:{self.port}"
        httpx.put(f"{endpoint}/{name}", trust_env=False, timeout=60).raise_for_status()
        options = {"endpoint": endpoint, "region": "us-east-1", "access_key_id": "test", "secret_access_key": "test"}
        return {"repository": f"s3://{name}/foretype", "repository_options": json.dumps(options)}


class Kafka(Service):
    """A Kafka broker, run from KAFKA_HOME if that is set. It has a second listener that needs TLS and a password."""

    PASSWORD = "open-sesame"

    def prepare(self):
        need_extra("confluent_kafka", "kafka")
        self.secure_port, self.controller, self.address = free_port(), free_port(), f"127.0.0.1:{self.port}"
        keytool = [program("keytool"), "-keystore", "keys.p12", "-storepass", "secret", "-alias", "broker"]
        create = ["-genkeypair", "-keyalg", "EC", "-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"]
        for step in (create, ["-exportcert", "-rfc", "-file", "broker.pem"]):
            subprocess.run([*keytool, *step], cwd=self.folder, check=True, capture_output=True)
        listeners = f"PLAINTEXT://{self.address},SASL_SSL://127.0.0.1:{self.secure_port}"
        login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_shop="{self.PASSWORD}";'
        (self.folder / "server.properties").write_text(f"""
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:{self.controller}
            controller.listener.names=CONTROLLER
            listeners={listeners},CONTROLLER://127.0.0.1:{self.controller}
            advertised.listeners={listeners}
            listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL
            sasl.enabled.mechanisms=PLAIN
            listener.name.sasl_ssl.plain.sasl.jaas.config={login}
            ssl.keystore.location={self.folder}/keys.p12
            ssl.keystore.password=secret
            log.dirs={self.folder}/data
            auto.create.topics.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            broker.session.timeout.ms=2000
            broker.heartbeat.interval.ms=300
        """)
        return _formatted_broker(self.folder)

    def answers(self):
        from confluent_kafka import KafkaException

        with suppress(KafkaException):
            return self.client("Producer").list_topics(timeout=2).brokers
        return False

    def client(self, kind, **options):
        import confluent_kafka.admin

        make = getattr(confluent_kafka, kind, None) or getattr(confluent_kafka.admin, kind)
        return make({"bootstrap.servers": self.address, "log_level": 0, "reconnect.backoff.max.ms": 500, **options})

    def topics(self, name):
        """Return Foretype settings whose topics and consumer group start with `name`, to keep tests apart."""
        suffixes = {
            "search_topic": "searches",
            "product_topic": "products",
            "dead_letter_topic": "dead",
            "group": "group",
        }
        return {"kafka": self.address} | {f"kafka_{setting}": f"{name}-{word}" for setting, word in suffixes.items()}

    def producer(self, topic, **options):
        """Wait until the topic exists, and return a producer."""
        producer = self.client("Producer", **{"enable.idempotence": True, "sticky.partitioning.linger.ms": 0} | options)
        eventually(lambda: topic in producer.list_topics(timeout=10).topics, 60)
        return producer


class KafkaBroker(Service):
    """An additional broker, which joins the cluster of a running `Kafka`."""

    def __init__(self, kafka, number):
        super().__init__()
        self._controller, self._number = kafka.controller, number

    def prepare(self):
        (self.folder / "server.properties").write_text(f"""
            process.roles=broker
            node.id={self._number}
            controller.quorum.voters=1@127.0.0.1:{self._controller}
            controller.listener.names=CONTROLLER
            listeners=PLAINTEXT://127.0.0.1:{self.port}
            log.dirs={self.folder}/data
            auto.create.topics.enable=false
            broker.heartbeat.interval.ms=300
        """)
        return _formatted_broker(self.folder)


def _formatted_broker(folder):
    """Format the storage that the folder's server.properties names, and return the command that starts the broker."""
    java = [program("java"), "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", _kafka_jars()]
    format = ["kafka.tools.StorageTool", "format", "-t", "Zm9yZXR5cGUtY2x1c3Rlcg", "-c", "server.properties"]
    subprocess.run([*java, *format], cwd=folder, check=True, capture_output=True)
    return [*java, "kafka.Kafka", "server.properties"]


def _kafka_jars():
    if home := os.environ.get("KAFKA_HOME"):
        return f"{home}/libs/*"
    need(SOLR.is_dir(), "a Kafka broker")
    wanted = {
        "cross-dc-manager/lib": "(?!solr-|rocksdbjni-|kafka-streams-)",
        "modules/cross-dc/lib": "kafka-clients|lz4-java|zstd-jni",
        "server/solr-webapp/webapp/WEB-INF/lib": "jackson-(annotations|core|databind)|caffeine|snappy-java|zookeeper"
        "|netty|commons-(io|cli)",
        "server/lib/ext": "slf4j-api|jcl-over-slf4j|log4j-(api|core|1.2-api|slf4j2-impl)|metrics-core",
    }
    jars = (
        jar for folder, names in wanted.items() for jar in (SOLR / folder).glob("*.jar") if re.match(names, jar.name)
    )
    return os.pathsep.join(map(str, jars))


class Redis(Service):
    def __init__(self, *options):
        super().__init__()
        self.options, self.url = options, f"redis://127.0.0.1:{self.port}"

    def prepare(self):
        need_extra("redis", "redis")
        import redis

        self.client = redis.Redis("127.0.0.1", self.port, decode_responses=True)
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", "", *self.options]

    def calls(self, command):
        return self.client.info("commandstats").get(f"cmdstat_{command}", {}).get("calls", 0)


def redis_cluster(stack):
    """Start a Redis Cluster of three masters, each with one replica, and return its six nodes."""
    options = ["--cluster-enabled", "yes", "--cluster-node-timeout", 2000, "--repl-diskless-sync-delay", 0]
    nodes = [stack.enter_context(Redis(*options, "--cluster-replica-validity-factor", 0)) for _ in range(6)]
    create = [program("redis-cli"), "--cluster", "create", *(f"127.0.0.1:{node.port}" for node in nodes)]
    subprocess.run([*create, "--cluster-replicas", "1", "--cluster-yes"], check=True, capture_output=True)
    eventually(lambda: all(node.client.cluster("info")["cluster_state"] == "ok" for node in nodes))
    eventually(lambda: sum(node.client.info().get("master_link_status") == "up" for node in nodes) == 3)
    return nodes


class Nginx(Service):
    """Runs nginx with a configuration file from `deploy/`, changing only the addresses in it."""

    def __init__(self, addresses, file="nginx.conf", paths=()):
        super().__init__()
        self._site = (ROOT / "deploy" / file).read_text()
        self._site = re.sub("listen (8080|443)", f"listen 127.0.0.1:{self.port}", self._site)
        for old, new in dict(paths).items():
            self._site = self._site.replace(old, str(new))
        for name, port in addresses.items():
            assert f"{name}:8080" in self._site
            self._site = self._site.replace(f"{name}:8080", f"127.0.0.1:{port}")
        self.url = f"http://127.0.0.1:{self.port}"

    def prepare(self):
        paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(f"daemon off; pid pid; events {{}} http {{ {paths}\n{self._site} }}")
        return [program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
