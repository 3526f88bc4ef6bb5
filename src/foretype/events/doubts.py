"""Detecting searches that may be private or hostile. Such a search is stored, but is shown only if the owner approves.

"12 elm street" may be somebody's home, while "21 jump street" is a film, and only the owner can tell them apart. These
checks can afford false positives, because each costs the owner only a click in the review queue.
"""

import re

from foretype.events.numbers import NO_NUMBERS, KnownNumbers
from foretype.events.personal import is_personal

_DIGIT = re.compile(r"\d")
_FOUR_DIGITS = re.compile(r"(?:\D*+\d){4}")  # a quick first test, since `_NUMBER` and `_RUN` need that many
_PASSWORD = re.compile(r"(?:passwor[dt](?<!\wpasswor.)|mật khẩu(?<!\wmật khẩu))[:= ]+[a-z]+\d")
_NUMBER_WORDS = (
    "order|invoice|receipt|account|acct|customer|member|membership|tracking|ticket|booking|rma|ssn|passport|licen[cs]e"
    "|iban|pin|password|phone number|tel|call|bestellung|bestellnummer|rechnung|konto|kundennummer|commande|facture"
    "|pedido|factura|ordine|bestelling|dni|cpf|đơn hàng|don hang|mã đơn|vận đơn|cmnd|cccd|stk|sđt|sdt|заказ"
)
_NUMBER = re.compile(
    rf"""
      (?:\b(?:{_NUMBER_WORDS.replace(" ", "[ ]")})(?![^\W\d])|订单|訂單|单号|账号|注文|口座|주문|계좌)
        \D{{0,12}}\d(?:[ -]?\d){{4}}                     # a number after a word such as "order" or "account"
    | \#\ ?\d{{8}} | ^\#\d{{4,5}}$ | ^\d{{3}}-\d{{4}}$ | ^(?!1[5-9]|20)\d{{4}}[ -]\d{{4}}$
    | \b[stfg]\d{{7}}[a-z]\b | \b[a-z]{{3}}[pchf][a-z]\d{{4}}[a-z]\b  # Singaporean and Indian identity numbers
    | \b\d\d?[./]\d\d?[./](?:19\d\d|200\d)\b                # a date of birth
    | (?:微信|加v|qq|zalo|whatsapp)号?\W{{0,2}}[a-z]{{0,12}}\d{{5}}
    | \b[a-z]{{2}}\d\d(?:\ ?[a-z]{{4}})?(?:\ ?\d){{11}}   # a bank account number, even if mistyped
    | \b1z[a-z0-9]{{16}}\b | \b[a-z]{{2}}\d{{9}}[a-z]{{2}}\b  # parcel tracking numbers
    | \b[a-z]{{2}}\ ?\d\d\ ?\d\d\ ?\d\d\ ?[a-d]\b        # a British national insurance number
    | \b\d{{8}}-?[a-z]\b | \b[a-z]{{6}}\d\d[a-z]\d\d[a-z]\d{{3}}[a-z]\b  # Spanish and Italian identity numbers
    """,
    re.VERBOSE,
)
_RUN = re.compile(r"(?<![\d.,/])\d(?:[ ./-]?\d){7,}")  # eight or more digits, perhaps in groups
# This finds the digits of a measurement, such as the 3000 in "18650 3000mah". They are removed before `_RUN` is
# applied, so that the two numbers are not mistaken for one long number.
_MEASURE = re.compile(r"(?<= )\d{1,5}(?=[a-z]{1,4}\b)")
_SIZES = {"16", "32", "64", "128", "256", "512", "1024"}
_DATE = re.compile(r"(?:19|20)\d\d[ ./-]?\d\d?[ ./-]?\d\d?|\d\d?[ ./-]\d\d?[ ./-](?:19|20)\d\d")
# These words mark a street address. Words that also occur in product names, such as "way" and "drive", are not listed
# here: `_ADDRESS` has a stricter pattern for them.
_STREETS = "street|road|avenue|ave|boulevard|blvd|terrace|crescent|parkway|pkwy|st|rd"
_UNITS = "gb|tb|mb|ft|in|inch|mm|cm|m|v|volt|w|watt|amp|hp|lb|lbs|oz|cc|pack|pc|pcs|piece|wheel|speed|rpm|x|of|on|off"
_ADDRESS = re.compile(
    rf"""
      (?<![\w./-])\d{{1,5}}[a-z]?,?\ (?!(?:{_UNITS})\b)(?:(?:[^\W\d]+\.?|\d+(?:st|nd|rd|th))\ ){{1,3}}
        (?:(?:{_STREETS})\b|(?:ln|lane|dr|ct|close)\b(?=$|[.,]|\ (?:apt|unit|flat)))
    | (?<![\w./-])\d{{2,5}}\ (?!(?:{_UNITS})\b)(?:(?!hard|flash|usb|disk|pen|thumb)[^\W\d]+\ ){{1,2}}
        (?:drive|court|place|way)(?=$|,|\ (?:apt|unit|flat))
    | \bp\.?\ ?o\.?\ box\ \d | \bpostfach\ \d
    | (?:strasse|\wstr\.?|\bstr\.|\w{{3}}weg|gasse|allee|platz|straat|laan|gracht|gatan|vägen)\ ?\d{{1,4}}[a-z]?\b
    | \b\d{{1,4}}(?:\ bis)?,?\ (?:rue|avenue|boulevard|bd|chemin|impasse|allée|quai)\ \w
    | \b(?:calle|avenida|rua|carrer|paseo|viale|piazza|ulica|ul\.|улица|ул\.?)\ (?:[^\W\d]+,?\ ){{1,4}}\d{{1,4}}\b
    | \b\d{{1,4}}[a-z]?,?\ (?:đường|phố|ngõ|hẻm|ngách)\ \w | \b(?:ngõ|hẻm|ngách|số\ nhà)\ \d
    | ^via\ (?:[^\W\d]+,?\ ){{1,3}}\d{{1,3}}\b | ^\d{{1,4}}[a-z]?\ .*\b(?:quận|phường)\ \w
    | \b[a-z]{{1,2}}\d[a-z\d]?\ \d[abd-hjlnp-uw-z]{{2}}\b(?<![gtm]b)(?<!hp)(?<!ah)(?<!lb)(?<!ft)(?<!oz)(?<!st|nd|rd|th)$
    | [区市町]\D{{1,8}}\d{{1,2}}-\d{{1,3}}-\d | [시구]\ \S+[로길]\ ?\d
    | [路街巷弄]\ ?\d+\ ?[号號] | \d丁目\ ?\d | \d番地 | \d번지 | [로길]\ ?\d+(?:번길|-\d)
    """,
    re.VERBOSE,
)
_LINK = re.compile(
    r"""
      \b(?:https?|ftp):/ | \bwww\. | \bjavascript:\S | (?<![\w.])\d{2,3}(?:\.\d{1,3}){3}(?![\w.])
    | \w\.[a-z]{2,12}/\S | \w\.(?:com|org|info|biz|xyz|top|site|online|shop|club|vip|bet|example)\b
    | (?<!asp)(?<!\bvb)\.net\b(?<=\w\w\.net) | \w{3}\.(?:co|io|me|ly|cc|ru|cn|vn|jp|kr|de|uk|fr|nl)\b(?![.\w-]\d)
    """,
    re.VERBOSE,
)
_MARKUP = re.compile(
    r"</?[a-z!?][^<>]*>|</?(?:script|img|svg|a |iframe)|\{\{|\$\{|<%|&(?:lt|gt|#\d+);|%3c|\bon(?:error|load)="
    r"|\[/?(?:url|link)\b|\]\(|\.\./|union select|['\"] ?(?:or|and) ['\"]?\d['\"]? ?="
)


def doubt(ident: str, known: KnownNumbers = NO_NUMBERS) -> str | None:
    """Return why a search needs approval before it is shown, such as "a link", or None if it needs no approval."""
    if found := personal_doubt(ident, known):
        return found
    if ident.replace(" ", "").isalnum() and "union" not in ident:
        return None
    return "a link" if _LINK.search(ident) else "markup or code" if _MARKUP.search(ident) else None


def personal_doubt(ident: str, known: KnownNumbers = NO_NUMBERS) -> str | None:
    """Return the kind of personal data that a text may contain, such as "a street address", or None."""
    if is_personal(ident, known):
        return "personal data"
    if not _DIGIT.search(ident):
        return None
    ident = known.without(ident)
    if _PASSWORD.search(ident) or (
        _FOUR_DIGITS.match(ident)
        and (_NUMBER.search(ident) or any(map(_is_odd_number, _RUN.findall(_MEASURE.sub("", ident)))))
    ):
        return "an account, identity, phone or order number"
    return "a street address" if _ADDRESS.search(ident) else None


def _is_odd_number(run: str) -> bool:
    """Return whether a run of digits is long enough to be an account, identity, phone or order number.

    Return False for a barcode, a date, or a list of sizes, years or model numbers, such as "64 128 256 512".
    """
    groups = re.findall(r"\d+", run)
    digits = "".join(groups)
    if (_is_barcode(digits) and list(map(len, groups)) != [4, 4, 4]) or _DATE.fullmatch(run):
        return False
    if len(groups) == 1 or max(map(len, groups)) >= 8:
        return max(map(len, groups)) >= 9 or run == digits
    is_list = sum(each in _SIZES or bool(re.fullmatch(r"(?:19|20)\d\d", each)) for each in groups) >= 2
    # Three or more groups, all with the same length and first digit, are a list of models: "4070 4080 4090".
    is_list |= len({(len(each), each[0]) for each in groups}) == 1 and len(groups) > 2
    return len(digits) >= 9 and min(map(len, groups[1:-1]), default=2) >= 2 and not is_list


def _is_barcode(digits: str) -> bool:
    """Return whether the digits are a 12- or 13-digit EAN, ISBN or UPC with a correct check digit."""
    return len(digits) in (12, 13) and not sum(int(d) * (1 + at % 2 * 2) for at, d in enumerate(digits[::-1])) % 10
