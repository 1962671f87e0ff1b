"""What people and tools write to say that a term is banned, kept, a stem, or fine to use."""

import functools
import re
from itertools import takewhile
from typing import NamedTuple

from lexmap.io.languages import folded


class Marks(NamedTuple):
    """`bans` are further forbidden targets. `doubt` says why the term may not be required."""

    forbidden: bool = False
    stem: bool = False
    kept: bool = False
    bans: tuple[str, ...] = ()
    doubt: str = ""

    def plus(self, other: "Marks") -> "Marks":
        if other is UNMARKED or self is UNMARKED:
            return self if other is UNMARKED else other
        return Marks(
            self.forbidden or other.forbidden,
            self.stem or other.stem,
            self.kept or other.kept,
            self.bans + other.bans,
            self.doubt or other.doubt,
        )


UNMARKED, FORBIDDEN, STEM, KEPT = Marks(), Marks(forbidden=True), Marks(stem=True), Marks(kept=True)

_BAN = re.compile(
    r"\b(forbid(den)?|banned|prohibited|deprecated|super[sc]eded|obsolete|rejected|avoid|outdated"
    r"|dis(allowed|couraged|approved)|bl[ao]ck ?list(ed)?|non ?term|notrecommended"
    r"|(do ?n[o'’]?t|never|not?|no longer|must not|should not) (to )?(be )?"
    r"(used?|allowed|permitted|recommended|approved|accepted)"
    r"|verboten\w*|veraltet\w*|abgelehnt|unzulässig|unerwünscht|(zu )?vermeiden|negativbenennung"
    r"|nicht (mehr )?(zu )?(verwenden|benutzen|erlaubt|empfohlen|zulässig|zugelassen)"
    r"|interdite?|déconseillée?|à éviter|à proscrire|proscrite?|rejetée?|obsolète|ne pas utiliser"
    r"|proh?ibid[oa]|proibit[oa]|vietat[oa]|obsolet[oa]?|(da )?evitare?|(no|não|non) usare?"
    r"|(no|não|non) utilizz?are?|(no|não) recomendad[oa]|rechazad[oa]|sconsigliat[oa]"
    r"|verboden|niet gebruiken|förbjud\w+|forbud\w+|kielletty|tiltott|tilos|interzis\w?|yasak\w*"
    r"|zabronion\w|zak[aá]z[aá]n\w?|nie używać|nepoužívat|απαγορευ\w+|απαγορεύεται"
    r"|запрещ\w+|заборонен\w+|устаре\w+|не (использовать|рекомендуется)|محظور|ممنوع|אסור)\b"
    r"|(使用|已|사용 ?)?(禁用|禁止|弃用|棄用|废弃|勿用|不推荐|使用不可|非推奨|廃止|금지)"
    r"(使用|词|語)?|[❌🚫⛔]"
)
_LIFTED = re.compile(rf"(\b(not|no longer|no|non|nicht|pas) |[未不非])({_BAN.pattern})")
# Within a longer text, these are as likely to describe the subject.
_BARE_BANS = {"ban", "blocked", "denied", "wrong", "incorrect", "withdrawn", "retired", "gesperrt"}
_STEM = re.compile(r"\b(stem|stamm)\b|词干")
_KEEP = re.compile(
    r"(do ?n[o'’]?t|never|not?) (to be )?(translate|translated|translatable|locali[sz]e)|dnt"
    r"|(non ?|un)translatable|read ?only|kept|keep( as is| in english| untranslated| original)?"
    r"|nicht (zu )?übersetzen|ne pas traduire|no traducir|não traduzir|non tradurre|niet vertalen"
    r"|не переводить|不翻译|不译|勿译|翻訳不要|翻訳しない"
)
_FINE = re.compile(
    r"preferred|admitted|approved|accepted|allowed|permitted|recommended|required|mandatory"
    r"|standard(i[sz]ed)?|legal|regulated|official|valid(ated)?|verified|confirmed|checked|active"
    r"|(un)?review(ed)?|in|under|needs|for|draft|new|proposed|suggested|pending|provisional"
    r"|candidate|final(i[sz]ed)?|publish(ed)?|released|translated|done|current|synonym|variant"
    r"|alternative|optional|exact|use|ok|yes|true|terminology|term|admn|sts"
    r"|un(verified|confirmed|checked)|(un)?processed|provisionally|progress|to|be|tbd|todo|open"
    r"|imported|added|updated|edited|complete(d)?|ready|live|default|normal|general|none|main"
    r"|primary|secondary|noun|verb|adjective|abbreviation|acronym|product|brand|name"
    r"|bevorzugt|erlaubt|zugelassen|zulässig|freigegeben|genehmigt|geprüft|empfohlen|entwurf|neu"
    r"|vorzugsbenennung|(préféré|privilégié|approuvé|validé|autorisé|recommandé|admis)e?"
    r"|(preferid|aprobad|aprovad|admitid|permitid|preferit|approvat)[oa]"
    r"|首选|推荐|允许|已批准|已审核|推奨|承認済み|[✓✔✅]|stem|stamm|词干"
)
_NEGATION = re.compile(r"\b(not|no|never|don['’]?t|nicht|nie|kein\w*|pas|não|niet|не)\b|[不勿]")
_ADVICE = re.compile(r"\bavoid (?=(in|for|with|when|as|the|an?) )")  # `avoid in headings`
_CLAUSE = re.compile(r"[,;.!/+&|]| [-–—] ")
_SHORT_START = re.compile(rf"\D{{1,45}}?($|{_CLAUSE.pattern})")
# With the names that Excel has for TRUE and FALSE.
_YES = re.compile(
    r"x|y|yes|true|-?1([.,]0)?|j|ja|wahr|oui|vrai|s[ií]|sì|sim|verdade(i)?ro|vero|waar|sant|sann"
    r"|sand|tosi|kyllä|tak|prawda|ano|áno|pravda|igen|igaz|evet|doğru|da|да|истина|是|はい|예|[✓✔✅☑]"
)
_NO = re.compile(
    r"n|no|false|0([.,]0)?|nein|falsch|non|faux|não|falso|nee|onwaar|nej|nei|falskt?|usann|epätosi"
    r"|ei|nie|fałsz|ne|nepravda|nem|hamis|hayır|yanlış|nu|нет|ложь|否|いいえ|아니요"
)


def words(text: str) -> str:
    """Also those of `do_not_use`, `do-not-use` and TBX's `deprecatedTerm-admn-sts`."""
    return folded(re.sub(r"_|(?<=\w)-(?=\w)|(?<=[a-z])(?=[A-Z])", " ", text))


def answer(cell: str) -> bool | None:
    text = folded(cell)
    return True if _YES.fullmatch(text) else False if _NO.fullmatch(text) else None


def mentioned(cell: str) -> Marks:
    """A ban or a stem anywhere in the text, and whatever one of its clauses says outright."""
    text = _LIFTED.sub("", words(cell))
    marks = FORBIDDEN if _BAN.search(text) else UNMARKED
    marks = marks.plus(STEM if _STEM.search(text) and "not stem" not in text else UNMARKED)
    for clause in _CLAUSE.split(text):
        marks = marks.plus(_outright(clause))
    return marks


def _outright(clause: str) -> Marks:
    text = clause.strip(" ()[]:?*").removeprefix("status: ").removeprefix("please ")
    if _KEEP.fullmatch(text):
        return KEPT
    rest = re.sub(r"\b(this|term|admn|sts)\b", "", _STEM.sub("", text)).strip()
    stem = STEM if _STEM.search(text) else UNMARKED
    if rest in _BARE_BANS or _BAN.fullmatch(rest) or _BAN.fullmatch(text):
        return FORBIDDEN.plus(stem)
    return UNMARKED if rest else stem


def in_note(cell: str) -> Marks:
    """`Deprecated, see Wagen` is a mark, and `avoid the plural` is not."""
    if not _SHORT_START.match(cell):  # Most notes, dates and numbers.
        return UNMARKED
    said = map(_outright, filter(str.strip, _CLAUSE.split(words(cell[:80]))))
    return functools.reduce(
        Marks.plus, takewhile(lambda each: each is not UNMARKED, said), UNMARKED
    )


def in_any_clause(cell: str) -> Marks:
    """As in `Brand name, do not translate`."""
    return functools.reduce(Marks.plus, map(_outright, _CLAUSE.split(words(cell))))


def in_remark(cell: str) -> Marks:
    """A ban at the end of a short note may as well be about a word that the note names."""
    marks = in_note(cell)
    later = marks is UNMARKED and len(cell) < 60 and _CLAUSE.search(cell[:-1])
    return _unknown(cell) if later and in_any_clause(cell).forbidden else marks


def in_label(cell: str) -> Marks:
    """Of a field such as `Usage`, which may as well hold a subject or a part of speech."""
    marks, text = mentioned(cell), _LIFTED.sub("", words(cell))
    advice = marks.forbidden and not _BAN.search(_ADVICE.sub("", text))
    if advice or (marks is UNMARKED and len(text.split()) < 5 and _NEGATION.search(text)):
        return _unknown(cell)
    return marks


def in_status(cell: str) -> Marks:
    """No list has every word for a ban. So a status counts as fine only if it is known to be."""
    marks, text = mentioned(cell), _LIFTED.sub("", words(cell))
    said = re.findall(r"[^\W\d]+|[✓✔✅✗✘]", text.partition(" by ")[0])
    fine = (all(map(_FINE.fullmatch, said)) and (said or not text.strip())) or text == "n/a"
    return marks if marks.forbidden or marks.kept or fine else _unknown(cell)


def _unknown(cell: str) -> Marks:
    status = " ".join(cell.split())[:80]
    return Marks(doubt=f"the status {status!r} may be a ban; write `approved` or `forbidden`")
