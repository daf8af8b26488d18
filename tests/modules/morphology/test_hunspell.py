import random
from pathlib import Path

import pytest
from margent.modules.morphology.hunspell import Hunspell
from margent.modules.morphology.tagger import Lemmatizer
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, PipelineError
from spylls.hunspell import Dictionary

CZECH = Path("/usr/share/hunspell/cs_CZ.dic")
needs_czech = pytest.mark.skipif(not CZECH.exists(), reason="Debian's hunspell-cs is not installed")

AFFIXES = """\
SET {encoding}
{header}
NEEDAFFIX {n}
FORBIDDENWORD {q}
PFX {U} Y 1
PFX {U} 0 un .
SFX {S} Y 2
SFX {S} y ies [^aeiou]y
SFX {S} 0 s [^y]
SFX {R} N 1
SFX {R} 0 ér/{S} .
"""
WORDS = "6\ntry/{US}\nlock/{USR}\nwent\tst:go\nscissor/{Sn}\nunlocks/{q}\nPrague/{S}\n"
FLAG_TYPES = {
    "": ("USRnq", ""),
    "FLAG long": (["Ua", "Ub", "Rr", "nn", "qq"], ""),
    "FLAG num": (["1", "12", "2", "7", "8"], ","),
}


def write_dictionary(folder, header="", encoding="UTF-8"):
    values, joiner = FLAG_TYPES[header]
    flags = dict(zip("USRnq", values, strict=True))
    flags |= {names: joiner.join(flags[name] for name in names) for names in ("US", "USR", "Sn")}
    for suffix, text in ((".aff", AFFIXES), (".dic", WORDS)):
        (folder / f"toy{suffix}").write_bytes(text.format(header=header, encoding=encoding, **flags).encode(encoding))
    return folder / "toy.dic"


def lemmas(lemmatizer, text):
    return " ".join(lemmatizer.run(Tokenizer().run(Document(text))).layer("Token").column("lemma"))


@pytest.mark.parametrize(("header", "encoding"), [("", "UTF-8"), ("FLAG long", "ISO8859-2"), ("FLAG num", "UTF-8")])
def test_affix_rules_run_backwards(tmp_path, header, encoding):
    lemmatizer = Lemmatizer(dictionary=write_dictionary(tmp_path, header, encoding))
    assert lemmas(lemmatizer, "Tries untries lockérs went scissors PRAGUES") == "try try lock go scissor Prague"
    unknown = "trys unlockér Scissor unlocks pragues"
    assert lemmas(lemmatizer, unknown) == unknown


def test_flag_aliases(tmp_path):
    (tmp_path / "a.aff").write_text("AF 2\nAF A\nAF B\nSFX B Y 1\nSFX B 0 s .\n")
    (tmp_path / "a.dic").write_text("2\ncat/2\nfish/1\n")
    assert lemmas(Lemmatizer(dictionary=tmp_path / "a.dic"), "cats fishs") == "cat fishs"


def test_mistakes_are_explained(tmp_path):
    file = write_dictionary(tmp_path)
    (tmp_path / "toy.aff").write_text("SET UTF-8\nSFX A 0\n")
    with pytest.raises(PipelineError, match=r"toy.aff:2: expected 'SFX FLAG"):
        Lemmatizer(dictionary=file)
    (tmp_path / "toy.aff").unlink()
    with pytest.raises(PipelineError, match="two files"):
        Lemmatizer(dictionary=file)
    with pytest.raises(PipelineError, match="no Hunspell dictionary for 'xx'"):
        Lemmatizer(algorithm="hunspell", language="xx")


@needs_czech
def test_the_systems_czech_dictionary():
    assert lemmas(Lemmatizer(algorithm="hunspell", language="cs"), "Havlovi v Praze nedělali") == "Havel v Praha dělat"


@needs_czech
def test_it_finds_the_stems_that_spylls_finds(tmp_path):
    generator = random.Random(0)
    entries = generator.sample(CZECH.read_text(encoding="utf-8").splitlines()[1:], 100)
    entries = [entry for entry in entries if entry.partition("/")[0].islower()]
    (tmp_path / "cs.dic").write_text("\n".join([str(len(entries)), *entries]), encoding="utf-8")
    (tmp_path / "cs.aff").write_bytes(CZECH.with_suffix(".aff").read_bytes())
    ours, theirs, known = Hunspell(tmp_path / "cs.dic"), Dictionary.from_files(str(tmp_path / "cs")), 0
    for entry in entries:
        for ending in ("", "a", "ou", "ého", "ova", "ějšími", "li", "ách"):
            stem = entry.partition("/")[0]
            word = generator.choice(["", "", "ne"]) + stem[: len(stem) - generator.randrange(2)] + ending
            expected = {form.in_dictionary.stem for form in theirs.lookuper.good_forms(word, compound_forms=False)}
            assert set(ours.lemmas(word)) == expected, word
            known += bool(expected)
    assert known > 30
