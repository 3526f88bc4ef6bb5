"""Makes VERSION.zip beside this file, with the Foretype that runs it: a small made-up data folder, and what it says.

Run it once for each release that changes a format. test_stored_data.py opens them all.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))
from support.logs import log, searches
from support.servers import FORETYPE, Server, eventually

from foretype import Index, Phrase

PHRASES = """text,weight,category,readings,url
Áo thun nam,950,men,,/ao-thun
Áo khoác,990,men|women,,
原神,40,games,げんしん,
1/2 inch pipe,7,,,
water gun,60,,,
gun safe,50,,,
""" + "".join(f"lamp {number},{number},,,\n" for number in range(1, 30))
UNDATED_LOG = "query\n" + "present for my neighbour\n" * 4 + "toaster\n" * 9
LONG_PHRASE = "".join(chr(0x4E00 + number * 7919 % 20_000) for number in range(900))
QUESTIONS = [
    *(["suggest", "--json", "--limit", "100", typed] for typed in ("", "ao t", "げん", "gun", "lmap 2", "aos", "desk")),
    ["suggest", "--json", "--category", "women", ""],
    ["suggest", "--json", "--collection", "fr", ""],
    ["suggest", "--json", "--collection", "more", ""],
    ["rules"],
    ["keys"],
]


def make(folder):
    def foretype(*words):
        return subprocess.run([*FORETYPE, *words], cwd=folder, check=True, capture_output=True, text=True).stdout

    def load(content, *options):
        (folder / "in.csv").write_text(content, encoding="utf-8")
        foretype("import", "in.csv", *options)

    load(PHRASES, "--language", "vi")
    load(log(("ao thun nam", 0, 4), ("lava lamp", 1, 3), ("rare", 1, 2)))
    load("id,name,brand\n1,Desk lamp Alpha,Lumo\n2,Desk lamp Beta,Lumo\n")
    if "--products" in foretype("suggest", "--help"):
        load("id,name,price,url,sku\n3,Desk fan Gamma,€19.90,/p/3,FG-3\n")
        load("query,count\nwool socks,40\nwool sock,12\nwoolsocks,9\n", "--source", "top")
        foretype("synonym", "ventilator", "fan")
        QUESTIONS.extend(["suggest", "--json", "--products", "4", typed] for typed in ("ventilator", "fg3", "woolso"))
    load("text,weight\n" + "".join(f"bière {number},{number}\n" for number in range(30)), "--collection", "fr")
    if "--shards" in foretype("build", "--help"):
        foretype("build", "--shards", "2", "--collection", "fr")
    load(UNDATED_LOG, "--collection", "more")
    load(f"text,weight,url\n{LONG_PHRASE},7,\nkettle,40,/kettle\n", "--collection", "more")
    if "edit" in foretype("--help").split():
        foretype("edit", "kettle", "--weight", "90", "--collection", "more")
    else:  # as the console made an edit
        (folder / "console.json").write_text('[{"text": "kettle", "weight": 90, "url": "/kettle", "image": ""}]')
        foretype("import", "console.json", "--kind", "phrases", "--collection", "more")
    Index.build([Phrase("原神", 40, ["げんしん"], ["games"], {"url": "/g"}), ("Áo khoác", 990)]).save(
        folder / "saved.idx"
    )
    if "--private" in foretype("collections", "--help"):
        foretype("collections", "--private", "more")
        foretype("keys", "create", "intranet", "--scope", "read", "--collection", "more")
        QUESTIONS.append(["collections"])
    foretype("block", "gun")
    foretype("allow", "water gun")
    load("text\nundo me\n")
    foretype("pin", "Winter sale", "--empty", "--url", "/sale")
    foretype("boost", "lamp 3", "100")
    key = {"authorization": "Bearer " + foretype("keys", "create", "shop", "--scope", "events").strip()}
    past = time.mktime((2024, 3, 2, 12, 0, 0, 0, 0, 0))
    for only, query in (([], "stored event"), (["--only", "read"], "waiting event")):
        server = Server(folder, "serve", only, {}).wait_until_ready()
        eventually(lambda server=server: server.texts())
        server.send(searches(query, 3, time=past), key)
        eventually(lambda server=server, only=only: only or server.texts("stored"))
        if not only:
            foretype("backup", "backup.zip")
        server.close()
    answers = [[words, foretype(*words)] for words in QUESTIONS]
    (folder / "answers.json").write_text(json.dumps({"answers": answers, "key": key}, ensure_ascii=False), "utf-8")
    for path in [folder / "in.csv", *folder.glob("*.log"), *folder.glob("console.json")]:
        path.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        make(Path(made))
        shutil.make_archive(str(Path(__file__).with_name(version("foretype"))), "zip", made)
