"""The forms in which a natural term counts. The answers are those of the languages' grammars."""

import pytest

from lexmap.text import lexicon
from lexmap.text.inflections import inflections_of
from lexmap.text.natural import find_natural, written_forms
from lexmap.text.occurrences import Text


def found(term, text, language="de"):
    return [
        " … ".join(text[slice(*span)] for span in (each[:2], each.apart) if span)
        for each in find_natural(Text(text), term, language)
    ]


@pytest.mark.parametrize(
    ("language", "term", "text", "form"),
    [
        ("de", "Datei", "Alle Dateien sind da.", "Dateien"),
        ("de", "Rat", "Die Räte tagen.", "Räte"),
        ("de", "verschlüsselt", "eine verschlüsselte Verbindung", "verschlüsselte"),
        ("de", "externes Laufwerk", "mit externen Laufwerken", "externen Laufwerken"),
        ("de", "löschen", "Klicken Sie auf Löschen.", "Löschen"),
        ("de", "Löschen", "Es wurde gelöscht.", "gelöscht"),
        ("de", "datei", "zwei Dateien", "Dateien"),
        ("de", "Datei", "ALLE DATEIEN", "DATEIEN"),
        ("de", "Datei", "&Dateien öffnen", "Dateien"),
        ("de", "Speicher", "die Speicherressourcen", "Speicher"),
        ("de", "Speicher", "des Datenspeichers", "speichers"),
        ("de", "Arbeit", "der Arbeitsbereich", "Arbeits"),
        ("de", "Suche", "die Suchergebnisse", "Such"),
        ("de", "Anforderung", "die Anforderungs-ID", "Anforderungs"),
        ("de", "Feld", "der Feldtyp", "Feld"),
        ("de", "Code", "alle Codes", "Codes"),
        ("de", "untergeordnet", "das untergeordnete Feld", "untergeordnete"),
        ("de", "benutzerdefiniert", "ein benutzerdefiniertes Feld", "benutzerdefiniertes"),
        ("de", "speicher", "des Speichers", "Speichers"),
        ("de", "Rat", "im Stadtrat", "rat"),
        ("de", "Space", "die Space-Verwaltung", "Space"),
        ("de", "Tenant", "alle Tenants", "Tenants"),
        ("de", "API", "zwei APIs", "APIs"),
        ("de", "Kapazitätseinheit", "zehn Kapazitätseinheiten", "Kapazitätseinheiten"),
        ("de", "hochladen", "Laden Sie ein Foto hoch.", "Laden … hoch"),
        ("de", "hochladen", "Sie lädt es hoch und geht.", "lädt … hoch"),
        ("de", "hochladen", "wenn sie es hochlädt", "hochlädt"),
        ("de", "hochladen", "um es hochzuladen", "hochzuladen"),
        ("de", "sich anmelden", "Ich melde mich an", "melde … an"),
        ("de", "zur Verfügung stellen", "Er stellt es zur Verfügung.", "stellt … zur Verfügung"),
        ("nl", "aanmelden", "Meld je aan.", "Meld … aan"),
        ("fr", "partager", "Il partage tout.", "partage"),
        ("fr", "infecter", "les personnes infectées", "infectées"),
        ("fr", "essais cliniques", "l’essai clinique", "essai clinique"),
        ("fr", "se connecter", "Connectez-vous.", "Connectez"),
        ("fr", "s’inscrire", "Vous devez vous inscrire.", "inscrire"),
        ("fr", "uploader", "Uploadez le fichier.", "Uploadez"),
        ("es", "descargar", "Puede descargarlo.", "descargarlo"),
        ("es", "registrarse", "Regístrese ahora.", "Regístrese"),
        ("de", "anmelden", "Melden Sie sich z. B. Montag an.", "Melden … an"),
        ("de", "hochladen", "Laden Sie eins herunter und laden Sie eins hoch.", "laden … hoch"),
        ("en", "child process", "two child processes", "child processes"),
        ("ru", "файл", "в этих файлах", "файлах"),
        ("ja", "サーバー", "メールサーバーです", "サーバー"),
        ("xx", "zork", "Zork!", "Zork"),
    ],
)
def test_a_term_counts_in_the_form_that_its_sentence_needs(language, term, text, form):
    assert found(term, text, language) == [form]


@pytest.mark.parametrize(
    ("language", "term", "text"),
    [
        ("de", "Rat", "Die Ratte und die Ratten"),
        ("de", "Ratte", "Der Rat"),
        ("de", "Rat", "die Rate, die Ration, der Verrat, der Vorrat und der Apparat"),
        ("de", "raten", "die erste Rate"),
        ("de", "Ende", "Folgende Seite ist spannende Lektüre"),
        ("de", "Rolle", "das Kontrollsystem"),
        ("de", "hoch", "die Hochzeit"),
        ("de", "Tab", "die Tabelle"),
        ("de", "Weg", "Es ist weg."),
        ("de", "Sie", "Lösche sie."),
        ("de", "speichern", "Der Speicher"),
        ("es", "tú", "usted"),
        ("fr", "été", "Il est là."),
        ("de", "Debitor", "die Debitorierung"),
        ("de", "Tor", "der Monitor im Editor"),
        ("de", "Speicher", "die Speicherung"),
        ("de", "teilen", "Wir wollen es mitteilen und verteilen."),
        ("de", "Stellung", "die Einstellung"),
        ("de", "Space", "der space"),
        ("de", "anmelden", "Melden Sie Fehler an den Support."),
        ("de", "hochladen", "Laden Sie den Akku. Der Preis ist hoch."),
        ("de", "externes Laufwerk", "ein externes, altes Laufwerk"),
        ("de", "Datei", "Öffne {Dateien} und /tmp/Dateien/a.txt"),
        ("fr", "port", "le portable du passeport"),
        ("en", "file", "the profile"),
        ("xx", "zork", "zorks"),
    ],
)
def test_another_word_does_not_pass_for_it(language, term, text):
    assert found(term, text, language) == []


@pytest.mark.parametrize("term", ["Rat", "hochladen", "externes Laufwerk", "E-Mail", "C++", "ein"])
def test_what_a_search_is_asked_for_counts(term):
    whole, *split = written_forms(term, "de")
    texts = [*whole.phrases, *(f"{p} es {w.later[0]}" for w in split for p in w.phrases)]
    assert texts[0] == term and all(found(term, text) for text in texts)


def test_a_long_term_has_few_forms_and_a_long_word_none():
    assert len(written_forms(" ".join(["infecter"] * 25), "fr")[0].phrases) == 100
    assert found("Speicher", "Speicher" * 2000) == []


@pytest.mark.parametrize("damage", [b"", b"not a trie" * 9])
def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    expected = lexicon.Lexicon("ms").ending_in("an")
    (path,) = (tmp_path / "lexmap/forms").iterdir()
    path.write_bytes(damage)
    assert len(expected) > 50 and lexicon.Lexicon("ms").ending_in("an") == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))
    assert lexicon.Lexicon("ms").ending_in("an") == expected


def test_languages_have_the_codes_that_lexmap_gives_them():
    assert inflections_of("no").language == "nb" and not inflections_of("zh")
