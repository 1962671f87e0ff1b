"""What Huang and Zaiane report, for showing beside a study's own numbers.

They come from Transformer-base models trained on WMT. No verdict or result is computed from them.
"""

from lexmap.study.report.display import Display, cells

# The heading of a row that holds the paper's figures.
ROW = "The paper"
TITLE = (
    "Diving into the Decoding Space of Non-Autoregressive Models via Lexically Constrained Search"
)

_SCORES = {
    "n17-Dinu-IATE": (
        "Transformer 83.6 29.55 0.9030 2.566 1557.8",
        "GBS 100.0 30.08 0.8997 2.507 1239.7",
        "DAT 81.2 29.87 0.8771 3.033 778.1",
        "LexMAP 100.0 30.11 0.8692 3.161 769.6",
    ),
    "n14-Wikt": (
        "Transformer 81.2 26.72 0.9265 1.858 707.2",
        "GBS 100.0 26.55 0.9254 1.876 709.9",
        "DAT 81.6 27.43 0.9033 2.327 797.6",
        "LexMAP 100.0 27.45 0.9020 2.339 798.2",
    ),
    "n17-Dinu-Wikt": (
        "Transformer 83.5 30.91 0.9129 2.222 674.9",
        "GBS 100.0 31.00 0.9079 2.296 620.9",
        "DAT 83.3 31.10 0.8946 2.641 706.7",
        "LexMAP 100.0 31.31 0.8800 2.914 704.5",
    ),
    "Zh-En": (
        "Transformer 62.5 28.60 0.7911 6.180 1510.7",
        "GBS 100.0 28.57 0.7873 6.052 1458.7",
        "DAT 60.0 28.61 0.7709 6.982 1533.8",
        "LexMAP 100.0 27.86 0.7632 7.194 1299.7",
    ),
}

SCORES = Display(
    "The paper's Tables 1 and 2",
    ["System", "Coverage (%) ↑", "BLEU ↑", "COMET ↑", "MetricX ↓", "PPL ↓"],
    [(name, [cells(*row.split()) for row in rows]) for name, rows in _SCORES.items()],
    ["Transformer-base models trained on WMT, at beam 5. Other data, so compare only the pattern."],
)

LOGPROBS = Display(
    "The paper's Figure 4",
    ["System", "Beam", "Mean top-1", "Mean except top-1"],
    [
        (
            "n17-Dinu-IATE",
            [
                cells("GBS", 5, "−14.585", "−15.572"),
                cells("GBS", 30, "−14.486", "−15.885"),
                cells("LexMAP", 5, "−0.201", "−0.246"),
                cells("LexMAP", 30, "−0.201", "−0.298"),
            ],
        )
    ],
    [
        "The paper calls all of these per-token values. Those of GBS look like sentence totals, so "
        "our table gives both units for both systems."
    ],
)

SPEED = Display(
    "The paper's Table 3",
    ["System", "K=5", "K=10", "K=20", "K=40", "K=60"],
    [
        (
            "n17-Dinu-IATE",
            [
                cells("GBS", "16.52", "35.32", "120.76", "271.32", "460.84"),
                cells("LexMAP", "27.25", "50.55", "57.99", "64.13", "76.60"),
            ],
        )
    ],
    [
        "The paper calls these seconds per sentence, though they look like totals for its set. "
        "Its code and hardware are not ours, so compare only the growth."
    ],
)

# For each quantity: the beam, GBS and LexMAP. The paper gives its curves no numbers.
QUANTITIES = {
    "bleu_change": ("70", "falls", "stable"),
    "position": ("30", "near the end", "throughout"),
    "first_lateness": ("30", "near the end", "throughout"),
    "unevenness": ("30", "uneven", "more even"),
    "mass": ("all", "lower", "higher"),
    "gain_comet_qe": ("", "+0.4", "+0.8"),
    "time_growth": ("60", "27.9×", "2.8×"),
}
