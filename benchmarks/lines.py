"""What the care of whole lines costs on t5-small, beside `verbatim`, on n17-Dinu-IATE."""

from benchmarks.race import Bench, ours, race, show, terms_of
from benchmarks.t5 import MODEL, PREFIX
from lexmap.constraints.terms import Constraints
from lexmap.models.loading import load_model
from lexmap.models.pretrained import Prompt
from lexmap.records import Example
from lexmap.translate.alphabet import Alphabet
from lexmap.translate.layout import Layout
from lexmap.translate.sentence import Sentence


def run(bench: Bench) -> None:
    examples = bench.examples(None, "pretrained/sets/n17-Dinu-IATE")
    model = load_model(MODEL, "cpu", Prompt(prefix=PREFIX))
    alphabet = Alphabet(model)

    def is_plain(example: Example) -> bool:
        text, terms = example.source, Constraints(terms_of(example))
        given = Sentence(text, terms, alphabet)
        whole = Layout.of(text, "en", terms.phrases).sentences == [text]
        return whole and (given.source, given.constraints.phrases) == (text, terms.phrases)

    plain = list(map(is_plain, examples))
    contenders = {
        "`verbatim`": ours(model, False, verbatim=True),
        "default": ours(model, False, verbatim=False),
    }
    show(
        f"{len(examples)} lines|coverage|BLEU|seconds|seconds on the {sum(plain)} plain sentences",
        (
            [name, f"{each.coverage:.1f}", f"{each.bleu:.2f}"]
            + [f"{own.sum() / 1000:.1f}" for own in (each.milliseconds, each.milliseconds[plain])]
            for name, each in race(contenders, examples).items()
        ),
    )
