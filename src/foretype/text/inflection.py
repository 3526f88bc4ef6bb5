"""Relates a word to its other forms: its singular or plural, and the other ways to write a unit of measure.

Forms are guessed by rule, so some are not real words. That is harmless, because a caller only looks each form up in an
index. The English rules apply in every collection, since English words occur in shops of every language.
"""

from functools import lru_cache

_IRREGULAR = {
    "children": "child", "feet": "foot", "geese": "goose", "teeth": "tooth", "mice": "mouse", "men": "man",
    "women": "woman", "people": "person", "cacti": "cactus", "knives": "knife", "wives": "wife", "lives": "life",
    "leaves": "leaf", "loaves": "loaf", "shelves": "shelf", "bookshelves": "bookshelf", "halves": "half",
    "wolves": "wolf", "calves": "calf", "elves": "elf", "scarves": "scarf", "hooves": "hoof", "thieves": "thief",
}  # fmt: skip
_IRREGULAR_PLURALS = {one: many for many, one in _IRREGULAR.items()}
# Each pair is (ending of the singular, ending of the plural).
_ENGLISH = (("y", "ies"), *((end, end + "es") for end in ("s", "x", "z", "ch", "sh", "o")), ("", "s"))
_GERMANIC = (("", "n"), ("", "en"), ("", "e"))
_ENDINGS = {
    "de": (*_GERMANIC, ("", "er")),
    "nl": _GERMANIC,
    "fr": (("u", "ux"), ("al", "aux")),
    "es": (("z", "ces"), ("", "es")),
    "pt": (("ão", "ões"), ("m", "ns"), ("l", "is"), ("", "es")),
    "it": (("o", "i"), ("a", "e"), ("e", "i")),
    "ru": (("", "ы"), ("", "и"), ("а", "ы"), ("а", "и")),
    "tr": (("", "lar"), ("", "ler")),
}
_SHORTEST_SINGULAR = 3  # so that "gas" is not taken for the plural of "ga"
_UNITS = (
    "in inch inches", "ft foot feet", "yd yard yards", "gal gallon gallons", "qt quart quarts", "lb lbs pound pounds",
    "oz ounce ounces", "v volt volts", "w watt watts", "a amp amps", "l liter liters litre litres", "g gram grams",
    "kg kilo kilos", "m meter meters metre metres", "hp horsepower", "pc pcs piece pieces", "pk pack", "x by",
    "sq square", "cu cubic",
)  # fmt: skip
_SAME_UNIT = {name: tuple(each for each in names.split() if each != name) for names in _UNITS for name in names.split()}
_BEGUN_UNIT = {name[:end]: others for name, others in _SAME_UNIT.items() for end in range(3, len(name))}


@lru_cache(maxsize=1 << 14)
def other_numbers(word: str, language: str | None) -> tuple[str, ...]:
    """Return what may be the singular or the plural of a lower-case word.

    >>> other_numbers("batteries", None), other_numbers("shelf", None)
    (('battery', 'batterie'), ('shelves',))
    """
    if word in _IRREGULAR_PLURALS:
        return (_IRREGULAR_PLURALS[word],)
    forms = singulars(word, language)
    if len(word) < _SHORTEST_SINGULAR or word in _IRREGULAR or (forms and word.endswith("s")):
        return forms
    plurals = (word[: len(word) - len(one)] + many for one, many in _endings(word, language) if word.endswith(one))
    return tuple(dict.fromkeys((*forms, *plurals)))


def singulars(word: str, language: str | None) -> tuple[str, ...]:
    """Return what may be the singular of a lower-case word, if it may be a plural."""
    if word in _IRREGULAR:
        return (_IRREGULAR[word],)
    endings = () if word.endswith("ss") else _endings(word, language)
    forms = (word[: -len(many)] + one for one, many in endings if word.endswith(many))
    return tuple(dict.fromkeys(each for each in forms if len(each) >= _SHORTEST_SINGULAR))


def _endings(word: str, language: str | None) -> tuple[tuple[str, str], ...]:
    if not word.isalpha() or word[-1] > "\u052f" or (language == "vi" and not word.isascii()):
        return ()
    return *_ENGLISH, *_ENDINGS.get(language or "", ())


def other_units(word: str, is_open: bool = False) -> tuple[str, ...]:
    """Return the other ways to write a lower-case word that follows a number, such as "in" and "inches" for "inch".

    If the word `is_open`, it may be only the start of a unit, such as "inc".
    """
    return _SAME_UNIT.get(word) or (_BEGUN_UNIT.get(word, ()) if is_open else ())


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Return a form that an English singular shares with its plural, and with few other words.

    >>> stem("batteries") == stem("battery"), stem("boxes") == stem("box"), stem("canes") == stem("can")
    (True, True, False)
    """
    word = _IRREGULAR.get(word) or _IRREGULAR.get(word.removesuffix("s"), word)
    if len(word) > _SHORTEST_SINGULAR and word[-1] == "s" and word[-2] != "s" and word.isalpha():
        word = word[:-1]
    if word.endswith("ie") and len(word) > _SHORTEST_SINGULAR:
        return word[:-2] + "y"
    return word[:-1] if word.endswith(("sse", "xe", "che", "she", "toe")) else word
