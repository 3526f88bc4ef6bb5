"""The three forms of a phrase, kept apart.

display    "Nike™  Khóa" -> "Nike™ Khóa"    what is shown
identity   "Nike™  Khóa" -> "nike khoá"     what makes two spellings one phrase
key        "Nike™  Khóa" -> "nike khoa"     what typing is compared with
"""

from foretype.text._fold import key
from foretype.text.forms import display, identity

__all__ = ["display", "identity", "key"]
