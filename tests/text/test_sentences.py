import pytest

from lexmap.text.protected import protected_spans
from lexmap.text.sentences import sentence_spans


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. J. K. Rao came at 5 p.m. |He paid $3.50, e.g. for tea. |Why? |No idea!"),
        ("en", "Use approx. 5 kg, see Fig. 3 and ask Yahoo! about it."),
        ("en", '"Why?" she asked. |He said "Stop. |Go now." |(It works. |Really.) |Yes.'),
        ("en", "shut the lid. |press the button."),
        ("en", "All done. |3 rows failed! |see you… |Good work 👍 |Tell me."),
        ("en", "Install .NET and call Console.WriteLine on it, etc. and so on."),
        ("zh", "完成了。|3个文件。|iPhone已连接。"),
        ("el", "Πού είσαι; |Είμαι εδώ."),
        ("en", "Ask Ms. Rao, Mrs. Li or Prof. Kim. |ASK MS. RAO."),
        ("en", "SHUT THE LID. |PRESS THE BUTTON."),
        ("en", "1. |Shut it. |2. |Lock it."),
        ("en", "Run `a. B` or visit example.org. |{name} will help."),
        ("en", "<b>Shut it.</b>|<i>Lock</i> it.|<br>|Done"),
        ("de", "Am 3. Oktober kam z. B. Frau Dr. Roth. |Sie ging."),
        ("de", "Es war das 12. Sommerfest. |Alle kamen."),
        ("fr", "Selon M. Roux, il pleut. |Il reste."),
        ("fr", "Il dit « Fin. » |Puis il part."),
        ("zh", "今天下雨。|“明天晴！”|好吗？"),
        ("hi", "यह घर है। |वह पेड़ है।"),
    ],
)
def test_sentences(language, marked):
    text = marked.replace("|", "")
    spans = sentence_spans(text, language, protected_spans(text))
    assert [text[start:end] for start, end in spans] == [s.strip() for s in marked.split("|")]
