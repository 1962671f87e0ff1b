import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexmap.lattice.graph import top_words


@given(
    st.integers(0, 2**32),
    st.integers(1, 80),
    st.sampled_from([0, 0.01, 5, 200]),
    st.sampled_from([-500, -8, 100]),
    st.sampled_from([np.float32, np.float64]),
)
def test_the_top_words_are_those_of_a_stable_sort(seed, count, width, centre, kind):
    random = np.random.default_rng(seed)
    words = (centre + width * random.normal(size=(3, 100))).round(1).astype(kind)
    allowed = random.random(100) < 0.7
    tokens, logprobs = top_words(words, allowed, count)
    masked = np.where(allowed, words, -np.inf)
    order = np.argsort(-masked, 1, kind="stable")[:, :count]
    assert (logprobs == np.take_along_axis(masked, order, 1)).all()
    assert (tokens == order)[logprobs > -np.inf].all()
