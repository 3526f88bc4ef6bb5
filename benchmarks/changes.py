"""Times an owner's small changes to a large collection, from starting the command until a reader shows the change."""

import subprocess
import time
from contextlib import ExitStack
from itertools import islice, product
from string import ascii_lowercase

import harness
import httpx
import serving

IMPORTED = 1000


def main() -> None:
    corpus = harness.arguments(__doc__).parse_args().corpus
    with serving.shop(corpus) as data, ExitStack() as stack:
        http = stack.enter_context(httpx.Client(trust_env=False))
        url = f"http://127.0.0.1:{serving.start_reader(stack, data)}/autocomplete"

        def run(*words: object) -> None:
            subprocess.run([*harness.FORETYPE, *map(str, words), "--data", data], check=True, stdout=subprocess.DEVNULL)

        def seconds_until(text: str, *words: object) -> str:
            def is_shown() -> bool:
                return text in http.get(url, params={"q": text + " "}).json()

            assert not is_shown()
            start = time.perf_counter()
            run(*words)
            harness.wait_for(is_shown)
            return f"{time.perf_counter() - start:.1f}"

        # Made-up words, because the collection's rules block some real ones.
        texts = [f"zq qx{''.join(letters)}" for letters in islice(product(ascii_lowercase, repeat=3), IMPORTED)]
        (data / "small.tsv").write_text("\n".join(["text", *texts]), encoding="utf-8")
        rows = [
            ["`edit`", seconds_until("zzyzx qoph", "edit", "zzyzx qoph")],
            [f"`import` of {len(texts):,} phrases", seconds_until(texts[0], "import", data / "small.tsv")],
        ]
        run("block", "zq")
        run("build")
        time.sleep(1)
        rows.append(["`allow`", seconds_until(texts[0], "allow", texts[0])])
        rows.append([f"`unblock`, of {len(texts):,} phrases", seconds_until(texts[1], "unblock", "zq")])
    harness.print_table(["Change", "Seconds until it shows"], rows)


if __name__ == "__main__":
    main()
