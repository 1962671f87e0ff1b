"""Vocabularies whose tokens may hold part of a character."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import satisfies
from problems import FakeStep, random_chain

import lexmap
from lexmap.constraints.automaton import NEEDED, START, advance, build, state_info
from lexmap.constraints.letters import INVALID, add_byte
from lexmap.search.grid import GridOptions
from lexmap.search.grid.search import grid_search
from lexmap.text.vocabulary import Vocabulary

# "ä" is C3 A4, a letter; "×" is C3 97, a sign; "狗" is E7 8B 97; a no-break space is C2 A0.
TEXTS = [
    b"",
    b"",
    b"a",
    b" a",
    b"\xc3",
    b"\xa4",
    b"\x97",
    b"a\xc3",
    b"\xa4 ",
    b"\xe7\x8b",
    "ä".encode(),
]
VOCABULARY = Vocabulary.written([str(i) for i in range(len(TEXTS))], TEXTS, bos=0, eos=1)
TERMS = st.sampled_from(["a", "ä", "aä", "ä a", "×", "a×", "狗", "狗a", "狗狗"])


def text_of(ids):
    try:
        return " ".join(b"".join(TEXTS[i] for i in ids).decode().split())
    except UnicodeDecodeError:
        return ""


@settings(max_examples=40)
@given(st.lists(TERMS, max_size=2), st.lists(TERMS, max_size=1), st.booleans())
def test_it_accepts_exactly_the_valid_outputs_and_never_overstates_what_is_needed(
    require, forbid, ordered
):
    try:
        automaton = build(lexmap.Constraints(require, forbid, ordered), VOCABULARY)
    except lexmap.Infeasible:
        automaton = None
    states = {(): START}
    for ids in (
        ids for n in range(1, 5) for ids in itertools.product(range(2, len(TEXTS)), repeat=n)
    ):
        valid = bool(text_of(ids)) and satisfies(text_of(ids), require, forbid, ordered)
        if automaton is None:
            assert not valid
            continue
        parent = states[ids[:-1]]
        states[ids] = parent and advance(
            automaton, parent, int(automaton.phrases.class_of[ids[-1]])
        )
        needed = state_info(automaton)[:, NEEDED] if states[ids] or valid else None
        assert (needed is not None and needed[states[ids]] == 0) == valid, ids
        assert not valid or all(needed[states[ids[:t]]] <= len(ids) - t for t in range(len(ids))), (
            ids
        )


@given(
    st.binary(min_size=1, max_size=4)
    | st.characters(min_codepoint=128, codec="utf-8").map(str.encode)
)
def test_bytes_are_read_as_python_reads_them(data):
    pending, characters = 0, []
    for byte in data:
        pending, character = add_byte(pending, byte)
        if pending == INVALID:
            break
        characters += [] if pending else [chr(character)]
    decoded = data.decode(errors="surrogateescape")
    whole = all(ord(c) > 127 and not 0xDC80 <= ord(c) <= 0xDCFF for c in decoded)
    assert (pending == 0) == whole
    assert not whole or "".join(characters) == decoded


@pytest.mark.parametrize("search", ["gbs", "dba"])
def test_terms_are_spelt_byte_by_byte_at_beam_one(search):
    texts = [b"", b"", *(bytes([byte]) for byte in range(32, 254))]
    vocabulary = Vocabulary.written([str(i) for i in range(len(texts))], texts, bos=0, eos=1)
    terms = ["Öl", "狗", "猫", "😀"]
    for seed in range(5):
        automaton = build(lexmap.Constraints(terms, ordered=True), vocabulary)
        step, settings = FakeStep(random_chain(seed, len(texts))), GridOptions(beam=1)
        ((found,),) = grid_search(
            step, vocabulary, [automaton], [30], settings, shared=search == "dba"
        )
        assert satisfies(found.text, terms, ordered=True)
        assert "\ufffd" not in found.text and np.isfinite(found.logprob)
