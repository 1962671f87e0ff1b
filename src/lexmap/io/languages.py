"""Languages, as headers and term bases name them."""

import re
import unicodedata

# The two-letter code, the longer codes, and the names: in English, its own, and in a few others.
_TABLE = """
ar ara arb: arabic العربية arabisch arabe árabe
bg bul: bulgarian български bulgarisch
ca cat: catalan català katalanisch
cs ces cze: czech čeština tschechisch
da dan: danish dansk dänisch
de deu ger: german deutsch allemand alemán tedesco duits 德语 德文 ドイツ語
el ell gre: greek ελληνικά griechisch
en eng: english englisch anglais inglés inglese engels 英语 英文 英語
es spa: spanish español spanisch espagnol spagnolo spaans 西班牙语
et est: estonian eesti estnisch
fa fas per: persian farsi فارسی persisch
fi fin: finnish suomi finnisch
fr fra fre: french français französisch francés francese frans 法语 法文
ga gle: irish gaeilge irisch
he heb: hebrew עברית hebräisch
hi hin: hindi हिन्दी
hr hrv: croatian hrvatski kroatisch
hu hun: hungarian magyar ungarisch
id ind: indonesian indonesisch
is isl ice: icelandic íslenska isländisch
it ita: italian italiano italienisch italien 意大利语
ja jpn jp: japanese 日本語 japanisch japonais japonés 日语 日文
ko kor: korean 한국어 koreanisch 韩语
lt lit: lithuanian lietuvių litauisch
lv lav: latvian latviešu lettisch
mt mlt: maltese malti maltesisch
nl nld dut: dutch nederlands niederländisch néerlandais
no nor nob nb: norwegian norsk norwegisch
pl pol: polish polski polnisch polonais
pt por: portuguese português portugiesisch portugais portugués
ro ron rum: romanian română rumänisch
ru rus: russian русский russisch russe ruso 俄语
sk slk slo: slovak slovenčina slowakisch
sl slv: slovenian slovene slovenščina slowenisch
sr srp: serbian srpski српски serbisch
sv swe: swedish svenska schwedisch
th tha: thai ไทย
tr tur: turkish türkçe türkisch
uk ukr: ukrainian українська ukrainisch
vi vie: vietnamese vietnamesisch
zh zho chi cmn cn: chinese mandarin 中文 汉语 简体中文 繁體中文 chinesisch chinois chino 中国語
"""
_ROWS = [[part.split() for part in row.split(":")] for row in _TABLE.strip().split("\n")]
CODES = {code: codes[0] for codes, _ in _ROWS for code in codes}
NAMES = {name: codes[0] for codes, names in _ROWS for name in names}


def folded(text: str) -> str:
    """A name without what people vary in it: case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def language(tag: str) -> str:
    """`de` for `de-AT`, `deu_Latn` or `German`. A language that is not listed keeps its code."""
    first = re.split(r"[-_ (]", folded(tag))[0]
    return CODES.get(first) or NAMES.get(first, first)


def languages_of(pair: str | None) -> tuple[str, str] | None:
    """The two languages of a pair such as `en-de`."""
    sides = [language(side) for side in str(pair or "").split("-")]
    return (sides[0], sides[1]) if len(sides) == 2 and all(sides) else None


def is_known(pair: tuple[str, str] | None) -> bool:
    """A model may have been saved under a pair like `src-tgt`, which says nothing."""
    return pair is not None and any(side in CODES for side in pair)
