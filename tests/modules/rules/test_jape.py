import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from margent.modules.rules.jape import Jape, tracing
from margent.modules.rules.jape.comparisons import make_test, may_hold_after
from margent.modules.rules.jape.grammar import Comparison
from margent.modules.rules.jape.java_regex import compile_java_regex
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.pipeline import Document, PipelineError
from margent.wrappers import Application
from support import labelled

HEAD = "Phase: Main\nInput: Token\nOptions: control = {}\n"


@pytest.fixture
def run(write):
    def run_rules(rules, text, control="appelt", **settings):
        doc = Tokenizer().run(Document(text))
        return Jape(grammar=write("g.jape", HEAD.format(control) + rules), **settings).run(doc)

    return run_rules


def patterns():
    """A JAPE pattern over the types A and B, with the regular expression that means the same."""
    leaves = st.sampled_from([("{A}", "A"), ("{B}", "B"), ("{!A}", "B")])
    repeats = [("?", "?"), ("*", "*"), ("+", "+"), ("[2]", "{2}"), ("[0,2]", "{0,2}")]

    def larger(parts):
        return st.one_of(
            st.tuples(parts, parts).map(lambda p: (f"{p[0][0]} {p[1][0]}", p[0][1] + p[1][1])),
            st.tuples(parts, parts).map(lambda p: (f"({p[0][0]} | {p[1][0]})", f"(?:{p[0][1]}|{p[1][1]})")),
            st.tuples(parts, st.sampled_from(repeats)).map(
                lambda p: (f"({p[0][0]}){p[1][0]}", f"(?:{p[0][1]}){p[1][1]}")
            ),
        )

    return st.recursive(leaves, larger, max_leaves=5)


@given(
    st.lists(patterns(), min_size=1, max_size=4), st.text("AB", max_size=7), st.sampled_from(["appelt", "first", "all"])
)
def test_matches_equal_brute_force(tmp_path_factory, rules, text, control):
    file = tmp_path_factory.getbasetemp() / "random.jape"
    body = "".join(f"Rule: R{n} ({jape}):m --> :m.M = {{rule = {n}}}\n" for n, (jape, _) in enumerate(rules))
    file.write_text(f"Phase: P Input: A B Options: control = {control}\n{body}")
    doc = Document(text)
    for at, letter in enumerate(text):
        doc.add(letter, at, at + 1)
    found = {
        (a.start, a.end, a.features["rule"]) for a in Jape(grammar=file, max_matches=10**7).run(doc).annotations("M")
    }
    spans = itertools.combinations(range(len(text) + 1), 2)
    expected = {(s, e, n) for s, e in spans for n, (_, plain) in enumerate(rules) if re.fullmatch(plain, text[s:e])}
    if control != "all":
        ordered, expected, done = (
            sorted(expected, key=lambda m: (m[0], m[1] if control == "first" else -m[1], m[2])),
            set(),
            0,
        )
        for match in ordered:
            if match[0] >= done:
                expected.add(match)
                done = match[1]
    assert found == expected


def test_rules_update_and_remove_what_they_matched(run):
    rules = 'Rule: R ({Token.kind == number}):n ({Token.string == "kg"}):u'
    rules += " --> update :n.Token = {unit = :u@string}, remove :u"
    doc = run(rules, "add 5 kg now")
    assert [(t.text, t.features.get("unit")) for t in doc.annotations("Token")] == [
        ("add", None),
        ("5", "kg"),
        ("now", None),
    ]


def test_a_rule_calls_a_python_function(run, write):
    code = "def total(doc, m):\n    doc.add(m.rule, *m.span('n'), {'sum': sum(int(t.text) for t in m['n'])})"
    doc = run("Rule: Sum (({Token.kind == number})+):n --> call total", "a 1 2 3 b", functions=write("f.py", code))
    assert [(a.text, a.features) for a in doc.annotations("Sum")] == [("1 2 3", {"sum": 6})]


def test_entities_record_their_source(run):
    doc = run("Rule: R ({Token.orth == allCaps}):m --> :m.Code = {}", "an ISO rule", entities="Code")
    assert [(e.text, e.features) for e in doc.entities] == [("ISO", {"source": "jape"})]


def test_under_all_a_context_sees_the_phases_own_output(run):
    doc = run("Rule: R ({Token notWithin Pair} {Token}):m --> :m.Pair = {}", "a b c d e", "all")
    assert doc.layer("Pair").texts() == ["a b", "c d"]


def test_java_is_refused_with_every_rule_and_the_way_to_port_it(run, tmp_path):
    rules = 'Rule: One ({Token}):m --> { if (x) { s = "}"; } }\nRule: Fine {Token} --> { /* nothing */ }\n'
    with pytest.raises(PipelineError) as caught:
        run(
            rules
            + "Macro: J { go(); }\nRule: Two ({Token}):m --> :m.X = {}, J\nRule: Three ({Token}):m --> :m { a.b(); }",
            "",
        )
    file = tmp_path / "g.jape"
    assert re.findall(r"(\S+): rule (\w+)", str(caught.value)) == [
        (f"{file}:4", "One"),
        (f"{file}:7", "Two"),
        (f"{file}:8", "Three"),
    ]
    assert "call my_function" in str(caught.value)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            "Rule: R ({Token}:m --> :m.X = {}",
            "expected '(' or ')' or '{' or '|' or a name, but found ':m' at column 17",
        ),
        ('Rule: R {Token.string = "a"} --> {}', "expected an operator such as =="),
        ("Rule: R ({Token}):m --> :n.X = {}", "unknown label 'n'"),
        ("Rule: R (NUMBER):m --> :m.X = {}", "unknown macro 'NUMBER'"),
        ('Rule: R {Token.string =~ "("} --> {}', "is not valid"),
        ('Rule: R {Token.string =~ "\\d"} --> {}', "write \\\\d"),
        ("Rule: R {Token inside Sentence} --> {}", "unknown operator 'inside'"),
        ("Rule: R {Token} --> call f", 'functions="actions.py"'),
        ("Rule: R ((({Token})[1,200])[1,200])[1,200] --> {}", "rule R is too large"),
    ],
)
def test_a_mistake_gives_file_line_and_cause(run, rule, message):
    with pytest.raises(PipelineError, match=r"g\.jape:4: ") as caught:
        run(rule, "")
    assert message in str(caught.value)


def test_an_ambiguous_pattern_on_a_long_text_finishes(run):
    rule = 'Rule: R ((({Token})* | {Token})* {Token.string == "end"}):m --> :m.M = {}'
    assert not run(rule, "a " * 100_000).has("M")
    assert [(a.start, a.end) for a in run(rule, "a " * 100_000 + "end").annotations("M")] == [(0, 200_003)]


def test_exponential_output_stops_at_the_limit_and_names_the_rule(run):
    with pytest.raises(PipelineError, match=r"g\.jape:4: rule Twice matches over 100,000 times"):
        run("Rule: Twice (({Token} | {Token})+):m --> :m.M = {}", "a " * 60, "brill")


def test_a_runaway_regular_expression_names_the_rule(run, monkeypatch):
    monkeypatch.setattr("margent.modules.rules.jape.comparisons.REGEX_SECONDS", 0.05)
    with pytest.raises(PipelineError, match="rule Slow"):
        run('Rule: Slow {Token.string ==~ "(a|aa)+\\\\1b"} --> {}', "a" * 90 + "cb")


def test_results_hold_beyond_the_text_cache(run):
    doc = run('Rule: R ({Token.string ==~ "w\\\\d*7"}):m --> :m.M = {}', " ".join(f"w{n}" for n in range(200_000)))
    assert doc.layer("M").texts() == [f"w{n}" for n in range(7, 200_000, 10)]


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        (r"\w+", "a_1", "é"),
        (r"[^\d\s]", "٣", "3"),
        (r"\p{Upper}", "A", "É"),
        (r"\p{Lu}", "É", "é"),
        ("[a||b]", "|", "c"),
        (".", "x", "\r"),
    ],
)
def test_regular_expressions_mean_what_they_do_in_java(pattern, yes, no):
    assert compile_java_regex(pattern).fullmatch(yes) and not compile_java_regex(pattern).fullmatch(no)


@given(
    st.lists(
        st.sampled_from(["a", "b", ".", "[ab]", "(a|bc)", "a?", "b*", "(ab)+", "a{2}", "a*?", "(?!a)", "(.)\\1"]),
        max_size=4,
    ),
    st.text("abc", min_size=1, max_size=4),
)
def test_no_match_is_ruled_out_by_its_first_character(pieces, value):
    comparison = Comparison("string", "==~", "".join(pieces), str)
    assert may_hold_after(comparison, value[0]) or not make_test(comparison)(value)


def test_the_trace_says_which_rule_won_and_why(run):
    rules = """Rule: Low {Token.string == a} {Token} --> {}
        Rule: High Priority: 5 {Token.string == a} {Token} --> {}
        Rule: Late Priority: 5 {Token.string == a} {Token} --> {}
        Rule: Short Priority: 9 {Token} --> {}"""
    with tracing() as lines:
        run(rules, "a b")
    assert [(line.rule.name, line.start, line.fired, line.reason) for line in lines] == [
        ("High", 0, True, "the longest match, then the highest priority, then the earliest rule"),
        ("Low", 0, False, "High has the higher priority (5 over 0)"),
        ("Late", 0, False, "High comes earlier in the file"),
        ("Short", 0, False, "High is longer"),
        ("Short", 2, False, "it starts inside the match of High"),
    ]


def test_a_grammar_alone_is_a_pipeline_but_not_before_its_tokenizer(write):
    write("g.jape", "\ufeff" + HEAD.format("appelt").replace("\n", "\r\n") + "Rule: R ({Token}):m --> :m.M = {}")
    doc = Document("x")
    doc.add("Token", 0, 1)
    app = Application.load(write("p.xml", '<pipeline><jape grammar="g.jape"/></pipeline>'))
    assert labelled(app.annotate(doc).annotations("M")) == [("x", "M")]
    with pytest.raises(PipelineError, match="move it after <tokenizer>"):
        Application.load(write("p.xml", '<pipeline><jape grammar="g.jape"/><tokenizer/></pipeline>'))
