import csv
import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.linking import entity_list
from margent.modules.linking.disambiguator import Disambiguator
from margent.modules.linking.summary import entity_summary
from margent.pipeline import GOLD, Document, MargentError, ModelError
from margent.wrappers import Application
from support import margent

LIST = """\
id,name,aliases,type,country
P1,Angela Merkel,,person,DE
P2,"Ing. Jiří Dvořák, Ph.D.",,person,CZ
P3,John Smith,,person,
P4,Bill Clinton,William Jefferson Clinton|Bubba,person,US
P5,Hillary Clinton,,person,US
P6,Petr Svoboda,,person,CZ
O1,European Central Bank,,organization,DE
O2,Škoda Auto a.s.,,company,CZ
O3,Bank of England,,organization,GB
O4,IBM,,company,US
O5,Jordan,,company,US
L1,Jordan,,country,JO
L2,United States,,country,US
007,Praha,,city,CZ
"""
TYPES = {"P": "Person", "O": "Organization", "L": "Location", "M": "Misc"}


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    file = tmp_path_factory.mktemp("list") / "entities.csv"
    file.write_text(LIST, encoding="utf-8")
    return file


@pytest.fixture(scope="module")
def disambiguator(listed):
    return Disambiguator(entities=listed)


def document(*mentions, name="", set=""):
    """Each mention is its type's initial, a space and its text, and perhaps a dict of features after it."""
    texts = [mention for mention in mentions if isinstance(mention, str)]
    doc, start, last = Document("; ".join(text[2:] for text in texts), name), 0, None
    doc.entity_types.update(TYPES.values())
    for mention in mentions:
        if isinstance(mention, str):
            last = doc.add(TYPES[mention[0]], start, start + len(mention) - 2, set=set)
            start += len(mention)
        else:
            last.features.update(mention)
    return doc


def links(module, *mentions, feature="link"):
    return [entity.features.get(feature) for entity in module.run(document(*mentions)).entities]


@pytest.mark.parametrize(
    ("mention", "link"),
    [
        *((f"P {text}", "P1") for text in ("Merkel, Angela", "Dr. A. Merkel", "Angely Merkelové", "Angela Merkle")),
        ("P Jiri Dvorak", "P2"),
        ("P Bubba", "P4"),
        ("O ECB", "O1"),
        ("O SKODA AUTO", "O2"),
        ("O International Business Machines Corp.", "O4"),
        ("O Jordan", "O5"),
        ("L Jordan", "L1"),
        ("L U.S.", "L2"),
        ("L Praze", "007"),
        *((f"P {text}", None) for text in ("Jane Smith", "Chelsea Clinton", "Clinton", "Petra Svoboda", "?!", "")),
        *((f"O {text}", None) for text in ("Bank of Ireland", "European Commission", "Microsoft", "IBN", "Ibmx")),
    ],
)
def test_one_mention(disambiguator, mention, link):
    assert links(disambiguator, mention) == [link]


def test_what_it_writes(disambiguator, listed):
    merkel, clinton = (e.features for e in disambiguator.run(document("P Angela Merkel", "P Clinton")).entities)
    assert merkel.pop("link_score") > 0.95
    assert merkel == {"link": "P1", "link_name": "Angela Merkel", "link_certainty": "certain", "link_country": "DE"}
    assert list(clinton) == ["link_candidates"]
    assert {candidate["id"] for candidate in clinton["link_candidates"]} == {"P4", "P5"}
    clinton["link_candidates"][0].clear()
    assert all(links(disambiguator, "P Clinton", feature="link_candidates")[0])
    assert links(Disambiguator(entities=listed, columns=""), "O IBM", feature="link_country") == [None]


def test_short_mentions_follow_their_chain(disambiguator, listed):
    assert links(disambiguator, "P Clinton", "P Hillary Clinton") == ["P5", "P5"]
    assert links(disambiguator, "P Jane Smith", "P Smith") == [None, None]
    assert links(disambiguator, "P Jack Smith", "P J. Smith", "P Mr Smith") == [None] * 3
    assert links(disambiguator, "P Smith", feature="link_certainty") == ["possible"]
    assert links(disambiguator, "O England Cricket Board", "O ECB") == [None, None]
    assert links(Disambiguator(entities=listed, context=False), "P Jane Smith", "P Smith") == [None, "P3"]
    assert links(disambiguator, "P Angela Merkel", {"chain": 1}, "P Mutti", {"chain": 1}) == ["P1", "P1"]
    both = "P Bill Clinton", "P Bill Clinton", "P Hillary Clinton", "P Clinton"
    assert links(disambiguator, *both, feature="link_certainty") == ["certain"] * 3 + ["possible"]


def test_normal_is_used_and_earlier_links_are_replaced_or_kept(disambiguator, listed):
    assert links(disambiguator, "L Prague", {"normal": "Praha"}) == ["007"]
    mentions = "O Microsoft", {"link": "old"}, "O IBM"
    assert links(disambiguator, *mentions) == [None, "O4"]
    assert links(Disambiguator(entities=listed, keep=True), *mentions) == ["old", "O4"]
    assert links(Disambiguator(), *mentions) == ["old", None]


def test_a_single_similarity(listed):
    whole = {"entities": listed, "similarity": "levenshtein", "alignment": "none"}
    assert links(Disambiguator(**whole, cutoff=0.9), "P John Smyth") == ["P3"]
    assert links(Disambiguator(**whole, cutoff=0.91), "P John Smyth") == [None]
    assert links(Disambiguator(**whole), "P Smith John") == [None]
    assert links(Disambiguator(entities=listed, similarity="dice-2", alignment="hungarian"), "P Smith John") == ["P3"]


@given(st.text("aAbß1 .'(é東𝔘", max_size=200))
def test_any_text_is_safe(disambiguator, text):
    assert all(score is None or 0.5 < score <= 1 for score in links(disambiguator, f"P {text}", feature="link_score"))


def test_names_that_differ_only_after_many_letters(write):
    stem = "Základní škola a Mateřská škola Jana Amose Komenského, příspěvková organizace města "
    module = Disambiguator(entities=write("long.csv", f'id,name\n1,"{stem}Brna"\n2,"{stem}Kolína"\n'))
    assert links(module, f"O {stem}Kolína") == ["2"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "Customers\r\n\r\nID;Name;Alias 1;Alias 2\r\n7; Žofie Černá ;;Sophie Black\r\n;;;\r\n".encode("utf-16"),
        ),
        ("a.csv", "id,name\n7,Žofie Černá\n7,Sophie Black\n"),
        ("a.jsonl", '\ufeff{"id": 7, "name": "Žofie Černá", "aliases": ["Sophie Black"]}\n\n'),
    ],
)
def test_lists_as_people_save_them(write, name, content):
    assert links(Disambiguator(entities=write(name, content)), "P Zofie Cerna", "P Sophie Black") == ["7", "7"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("code,title\n1,Acme\n", r"a.csv:1: the list needs a header that calls its column of names 'name'"),
        ("id,name\n1,Acme\n,Beta\n", "a.csv:3: this row has no id"),
        ("id,name\n1,Acme, Inc.\n", "a.csv:2: this row has 3 cells"),
        ("id,name\n", "no entities"),
        ('{"id": 1, "name": "A"}\n{"id": 2\n', "a.csv:2: each line must be one JSON object"),
        (b"PK\3\4", "save the sheet as CSV"),
    ],
)
def test_a_bad_list(write, content, message):
    with pytest.raises(MargentError, match=message):
        Disambiguator(entities=write("a.csv", content))


def made_up_names(count):
    rng = random.Random(0)
    words = ["".join(rng.choice("bdklmnprstvz") + rng.choice("aeiou") for _ in range(3)).title() for _ in range(count)]
    return list(dict.fromkeys(f"{rng.choice(words[:50])} {word}r" for word in words))


def test_the_index_finds_what_comparing_all_names_does(write):
    names = made_up_names(3000)
    file = write("many.csv", "id,name\n" + "".join(f"{name},{name}\n" for name in names))
    mentions = [f"P {name[:-3]}{name[-2]}{name[-3]}{name[-1]}" for name in names[:40]]
    mentions += [f"P {name[0]}. {name.split()[1]}ovi" for name in names[40:80]]
    found, all_compared = (links(Disambiguator(entities=file, candidates=n, context=False), *mentions) for n in (12, 0))
    assert sum(map(bool, all_compared)) > 70
    assert all(theirs in (None, ours) for ours, theirs in zip(found, all_compared, strict=True))


def test_a_long_list_is_cached_until_it_changes(write, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(entity_list, "CACHED_BYTES", 0)
    file = write("a.csv", LIST)
    first = Disambiguator(entities=file).run(document("O IBM")).entities[0].features
    [saved] = (tmp_path / "cache/margent").iterdir()
    written = saved.stat()
    assert Disambiguator(entities=file).run(document("O IBM")).entities[0].features == first
    assert saved.stat().st_ino == written.st_ino
    assert written.st_mode & 0o077 == 0
    write("a.csv", LIST.replace("O4", "O9"))
    assert links(Disambiguator(entities=file), "O IBM") == ["O9"]
    saved.write_bytes(saved.read_bytes()[:-9])
    assert links(Disambiguator(entities=file), "O IBM") == ["O9"]


def test_training_learns_the_users_convention(write, tmp_path):
    """Here a company's branch, named with a town, counts as the company."""
    names = [name.split()[1] for name in made_up_names(120)]
    write("list.csv", "id,name\n" + "".join(f"{name},{name}\n" for name in names[:60]))
    towns = zip(names[:60], names[60:], strict=False)
    branches = [document(f"O {town} {name} Depot", {"link": name}, f"O {town}x", set=GOLD) for name, town in towns]
    app = Application.load(write("link.xml", '<pipeline><disambiguator entities="list.csv"/></pipeline>'))
    trained = app.train(branches[:40], tmp_path / "trained")
    before, after = (own.evaluate(branches[40:], given="entities").link for own in (app, trained))
    assert (before.recall, after.recall, after.nil.recall) == (0, 100, 100)
    with pytest.raises(ModelError, match="no entity of the corpus has a feature 'link'"):
        app.train([document("O Acme", set=GOLD)], tmp_path / "other")


def test_the_summary_of_a_corpus(disambiguator):
    docs = [
        document("P Angela Merkel", "P Merkelová", "P Olaf Scholz", "P Scholz", "P Ann Lee", name="a"),
        document("P Olafa Scholze", "P Bruce Lee", "P Merkel", name="b"),
        document("P Scholzovi", "P Lee", name="c"),
    ]
    rows = entity_summary(map(disambiguator.run, docs))
    assert [(row["id"], row["name"], row["mentions"], row["documents"]) for row in rows] == [
        ("NIL1", "Olaf Scholz", 4, ["a", "b", "c"]),
        ("P1", "Angela Merkel", 3, ["a", "b"]),
        ("NIL2", "Ann Lee", 1, ["a"]),
        ("NIL3", "Bruce Lee", 1, ["b"]),
        ("NIL4", "Lee", 1, ["c"]),
    ]


def test_the_summary_from_the_console(write, listed):
    entity = {"start": 0, "end": 9, "type": "Person", "link": "=1"}
    corpus = write("a.jsonl", json.dumps({"name": "a", "text": "Žofie Lee", "entities": [entity]}))
    result = margent("convert", corpus, "--to", "entity-summary")
    [row] = csv.DictReader(io.StringIO(result.stdout.removeprefix("\ufeff")))
    assert (row["id"], row["variants"], row["documents"]) == ("'=1", "Žofie Lee", "a")


def test_what_only_resembles_a_listed_name_is_a_runner_up_and_no_link(write):
    names = ["Bank of America", "Nigeria", "Iran", "Michael Jordan", "Republika", "Apple Inc."]
    file = write("few.csv", "id,name\n" + "".join(f"{name},{name}\n" for name in names))
    module = Disambiguator(entities=file)
    for mention in ("L America", "M American", "L Niger", "L Iraq", "P Michael", "M Republican", "M Apple Music"):
        assert links(module, mention) == [None]
    assert links(module, "L Niger", feature="link_candidates")[0][0]["id"] == "Nigeria"
    assert links(module.replace(cautious=False), "L Niger") == ["Nigeria"]
    assert links(module, "L Nigérie", "P Mr Jordan", "O Apple") == ["Nigeria", "Michael Jordan", "Apple Inc."]


def test_full_names_that_differ_by_more_than_a_slip_get_no_link(write):
    names = ["Paul Martin", "Juan Carlos", "Mario Monti", "Michal Hašek", "New York Times", "Nicolas Sarkozy"]
    module = Disambiguator(entities=write("few.csv", "\n".join(["name", *names])))
    for mention in ("Pauline Marois", "Julian Callow", "John Carlin", "Marco Minniti", "Michal Horáček"):
        assert links(module, f"P {mention}") == [None]
    assert links(module, "O New York University") == links(module, "L New York") == [None]
    assert links(module.replace(cautious=False), "P Julian Callow") == ["Juan Carlos"]
    for mention in ("Nicolas Sakozy", "Nikolas Sarkosy", "N. Sarkozy", "Sarkozy, Nicolas"):
        assert links(module, f"P {mention}") == ["Nicolas Sarkozy"]


def test_the_summary_keeps_unlike_names_apart():
    docs = []
    for type, names in (("Person", ["Juan Carlos", "John Carlin"]), ("Location", ["Niger", "Nigeria"])):
        for name in names:
            docs.append(doc := Document(name))
            doc.entity_types.add(doc.add(type, 0, len(name)).type)
    assert len(entity_summary(docs)) == 4
