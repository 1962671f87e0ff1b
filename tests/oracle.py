"""Slow and plain answers, by enumeration. Nothing here imports lexmap."""

import itertools
import math
import re
import unicodedata
from collections import defaultdict

SPECIAL = {"<s>", "<pad>", "</s>", "<unk>"}


def text_of(tokens, marks_spaces=False):
    if marks_spaces:
        return " ".join("".join(tokens).replace("▁", " ").split())
    return " ".join(tokens).replace("@@ ", "")


def is_output(tokens):
    return bool(tokens) and not tokens[-1].endswith("@@") and tokens[-1] != "▁"


def is_chinese(character):
    return "\u3400" <= character <= "\u9fff"


def spans(term, text):
    """Where `term` stands in `text` as whole words."""

    def touches(neighbour, edge):
        if not any(map(str.isalnum, term)) or edge == "'":
            return False
        if edge in "%€" and neighbour.isdigit():
            return False
        return neighbour.isalnum() and not is_chinese(neighbour) and not is_chinese(edge)

    padded = f" {text} "
    return [
        (i, i + len(term))
        for i in range(1, len(text) + 1)
        if padded.startswith(term, i)
        and not touches(padded[i - 1], term[0])
        and (type(term).__name__ == "Stem" or not touches(padded[i + len(term)], term[-1]))
    ]


def plain(text):
    """One apostrophe, composed accents, and no joiners."""
    same = unicodedata.normalize("NFC", text.replace("’", "'").replace("\u200c", ""))
    return type(text)(" ".join(same.split()))


def opens_with(ban, text, require):
    """Whether a sentence starts with `ban` in a capital that no required term holds."""
    capital = type(ban)(re.sub(r"\w", lambda letter: letter[0].upper(), ban, count=1))
    return any(
        re.search(r"(^|\.\W* )\W*$", text[: start - 1]) for start, _ in spans(capital, text)
    ) and not any(spans(capital, term) for item in require for term in item)


def satisfies(text, require=(), forbid=(), ordered=False):
    text, forbid = plain(text), list(map(plain, forbid))
    require = [list(map(plain, [item] if isinstance(item, str) else item)) for item in require]
    if any(spans(term, text) or opens_with(term, text, require) for term in forbid):
        return False
    options = [[span for term in item for span in spans(term, text)] for item in require]
    return any(
        all(a[1] <= b[0] for a, b in itertools.pairwise(choice if ordered else sorted(choice)))
        for choice in itertools.product(*options)
    )


def repeats(text):
    """The phrases of up to three words that `text` writes twice in a row."""
    found, words = set(), text.split()
    for n, i in itertools.product((1, 2, 3), range(len(words))):
        phrase, rest = " ".join(words[i : i + n]), " ".join(words[i + n :]) + " "
        if rest.startswith(phrase) and len(rest) > len(phrase):
            last, after = (c.isalnum() and not is_chinese(c) for c in rest[len(phrase) - 1 :][:2])
            if rest[len(phrase)] == " " or (last and not after):
                found.add(phrase)
    return found


def paths(size, length=None):
    """Every path from the first vertex to the last; with `length`, those of so many vertices."""
    for inner in range(size - 1) if length is None else [length - 2]:
        for middle in itertools.combinations(range(1, size - 1), inner):
            yield (0, *middle, size - 1)


def lattice_walks(tokens, words, links):
    """Every (output, probability) along a single path, given probabilities."""
    ordinary = [i for i, token in enumerate(tokens) if token not in SPECIAL]
    ends = words[0][tokens.index("<s>")] * words[-1][tokens.index("</s>")]
    for path in paths(len(words)):
        walk = ends * math.prod(links[i][j] for i, j in itertools.pairwise(path))
        for ids in itertools.product(ordinary, repeat=len(path) - 2):
            probability = walk * math.prod(words[s][i] for s, i in zip(path[1:], ids, strict=False))
            output = tuple(tokens[i] for i in ids)
            if probability > 0 and is_output(output):
                yield output, probability


def lattice_sequences(tokens, words, links):
    """Each output's probability, summed over its paths."""
    sums = defaultdict(float)
    for output, probability in lattice_walks(tokens, words, links):
        sums[output] += probability
    return dict(sums)


def chain_sequences(tokens, next_probs, limit):
    """Each output's probability under a left-to-right model, up to `limit` tokens."""
    ordinary = [i for i, token in enumerate(tokens) if token not in SPECIAL]
    found = {}
    for length in range(1, limit + 1):
        for ids in itertools.product(ordinary, repeat=length):
            output, ended = tuple(tokens[i] for i in ids), (*ids, tokens.index("</s>"))
            if is_output(output):
                found[output] = math.prod(next_probs(ids[:t])[i] for t, i in enumerate(ended))
    return found
