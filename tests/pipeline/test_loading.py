import codecs
import pickle

import pytest
from lxml import etree
from margent.pipeline import MargentError, PipelineError
from margent.pipeline.reference import reference_page, xml_schema
from margent.wrappers import Application
from margent.wrappers.application import REGISTRY
from support import ROOT, labelled

SHOUT = '''
from typing import Annotated
from margent.pipeline import Module, Range

class Shout(Module):
    """Marks words in capitals."""
    min_length: Annotated[int, "The shortest word that counts.", Range(1)] = 2
    inputs = ("Token",)
    outputs = ("Shout",)

    def process(self, doc):
        for token in doc.annotations("Token"):
            if token.text.isupper() and len(token.text) >= self.min_length:
                doc.add("Shout", token.start, token.end)
'''


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<tokeniser/>", "unknown module 'tokeniser'; did you mean 'tokenizer'?"),
        ('<tokenizer langauge="en"/>', "unknown parameter 'langauge'; did you mean 'language'?"),
        ('<tokenizer language="english"/>', "'english' is not a language code"),
        ('<tokenizer language="${lang}"/>', "unknown param 'lang'"),
        ('<tokenizer language="${lang"/>', "lacks the closing }"),
        ('<tokenizer/><sentence-splitter max-tokens="many"/>', "'max-tokens' is 'many'; expected: whole number"),
        ('<tokenizer/><sentence-splitter max-tokens="0"/>', "it must be from 1 to 1000000"),
        ('<tokenizer/><sentence-splitter line-breaks="allways"/>', "did you mean 'always'?"),
        ("<sentence-splitter/><tokenizer/>", "needs Token, which no module before it supplies; move it after"),
        ("<tokenizer/><sequence-ner/>", "needs Sentence"),
        ('<sequence-ner model="absent.safetensors"/>', "absent.safetensors, which does not exist"),
        ("<sequence-ner><features><sahpe/></features></sequence-ner>", "did you mean 'shape'?"),
        ("<sequence-ner><features><pattern/></features></sequence-ner>", "the parameter 'of' is required"),
        ('<include pipeline="englsh"/>', "did you mean 'english'?"),
        ('<include pipeline="crf" langage="cs"/>', "did you mean 'language'?"),
        ('<include pipeline="p.xml"/>', "p.xml includes itself"),
        ('<module class="absent.py:X"/>', "absent.py does not exist"),
        ('<module class="pathlib:Path"/>', "is not a subclass of margent.pipeline.Module"),
        ('<param name="needed"/>', "--set needed=VALUE"),
        ("<tokenizer>en</tokenizer>", "stray text 'en'"),
        ("<tokenizer language=en/>", "not well-formed XML"),
    ],
)
def test_a_mistake_is_reported_with_file_and_line(write, body, message):
    file = write("p.xml", f"<pipeline>\n\n{body}\n</pipeline>")
    with pytest.raises(PipelineError) as caught:
        Application.load(file)
    assert str(caught.value).startswith(f"{file}:3: ")
    assert message in str(caught.value)


def test_params_flow_from_the_caller_into_includes(write):
    write(
        "sub/inner.xml", '<pipeline><param name="language" value="en"/><tokenizer language="${language}"/></pipeline>'
    )
    file = write(
        "p.xml", '<pipeline><include pipeline="sub/inner.xml"/><include pipeline="crf" language="nl"/></pipeline>'
    )
    assert [m.language for m in Application.load(file).pipeline.modules[:2]] == ["en", "nl"]
    assert [m.language for m in Application.load(file, language="cs").pipeline.modules[:2]] == ["cs", "nl"]
    with pytest.raises(PipelineError, match="unknown param 'lang'"):
        Application.load(file, lang="cs")


def test_documents_may_bring_what_a_module_needs(write):
    app = Application.load(write("p.xml", '<pipeline expects="Token"><sentence-splitter/></pipeline>'))
    assert app.annotate("No tokens here.").annotations() == []


def test_a_local_class_is_a_module(write):
    write("shout.py", SHOUT)
    file = write("p.xml", '<pipeline><tokenizer/><module class="shout.py:Shout" min-length="3"/></pipeline>')
    for app in (Application.load(file), pickle.loads(pickle.dumps(Application.load(file)))):
        assert labelled(app.annotate("OK STOP it").annotations("Shout")) == [("STOP", "Shout")]


def test_another_package_adds_a_module_by_entry_point(write, tmp_path, monkeypatch):
    write("site/shouting.py", SHOUT)
    write("site/shouting-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shouting\nVersion: 1\n")
    write("site/shouting-1.dist-info/entry_points.txt", "[margent.modules]\nshout = shouting:Shout\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(REGISTRY, "__dict__", {k: v for k, v in vars(REGISTRY).items() if k != "_plug_ins"})
    app = Application.load(write("p.xml", "<pipeline><tokenizer/><shout/></pipeline>"))
    assert labelled(app.annotate("oh NO").annotations("Shout")) == [("NO", "Shout")]


def test_external_entities_are_never_read(write):
    secret = write("secret.txt", "<tokenizer/>")
    file = write("p.xml", f'<!DOCTYPE pipeline [<!ENTITY x SYSTEM "{secret.as_uri()}">]><pipeline>&x;</pipeline>')
    with pytest.raises(MargentError, match="never loaded"):
        Application.load(file)


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (b"", "utf-16"), (b"", "windows-1250")])
def test_the_file_may_be_saved_as_windows_saves_it(write, mark, encoding):
    xml = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<pipeline name="čeština">\r\n<tokenizer/>\r\n</pipeline>\r\n'
    assert Application.load(write("p.xml", mark + xml.encode(encoding))).pipeline.name == "čeština"


def test_the_schema_accepts_our_pipelines_and_refuses_mistakes():
    schema = etree.XMLSchema(etree.XML(xml_schema({name: REGISTRY.module(name) for name in REGISTRY.module_names()})))
    for file in [*ROOT.glob("pipelines_xml/*/pipeline.xml"), *ROOT.glob("examples/*/pipeline.xml")]:
        schema.assertValid(etree.parse(file))
    assert not schema.validate(etree.XML('<pipeline><sentence-splitter max-tokens="0"/></pipeline>'))


def test_the_reference_page_is_current():
    page = reference_page({name: REGISTRY.module(name) for name in REGISTRY.module_names()})
    assert (ROOT / "docs/modules.md").read_text(encoding="utf-8") == page, "run: margent modules --markdown"


def test_when_switches_elements_on_and_off(write):
    file = write(
        "p.xml",
        """<pipeline><param name="split" value="no"/><param name="more" value=""/>
        <tokenizer/><sentence-splitter when="${split}"/><merge when="merge in ${more}"/></pipeline>""",
    )
    assert [step.name for step in Application.load(file).pipeline.steps] == ["tokenizer"]
    assert len(Application.load(file, split=True, more="x merge").pipeline.steps) == 3
    assert len(Application.load(file, more="submerged").pipeline.steps) == 1
    with pytest.raises(PipelineError, match="'marge'; did you mean 'merge'"):
        Application.load(file, more="x marge")


def test_a_list_that_has_other_uses_may_hold_any_word(write):
    body = '<param name="kinds" value="Dates"/><merge when="Date in ${kinds}"/><delete types="${kinds}"/>'
    assert len(Application.load(write("p.xml", f"<pipeline>{body}</pipeline>")).pipeline.steps) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('("Token",)', '("Token")', 'p.xml:1: Shout.inputs must be a tuple; write it with a comma: ("Token",)'),
        ('("Token",)', '("Sentence",)', "p.xml:1: <Shout> needs Sentence"),
        ("token.start,", "token.start", "shout.py:14: SyntaxError: invalid syntax. Perhaps you forgot a comma?"),
        ("from typing", "import helper\nfrom typing", "shout.py:2: ModuleNotFoundError: No module named 'helper'; a"),
        ("    def process", "    def __init__(self): pass\n    def process", "define load(self) instead"),
        ("    def process", "    def load(self): 1 / 0\n    def process", "shout.py:11)"),
    ],
)
def test_a_mistake_in_a_local_module_is_explained(write, old, new, message):
    write("helper.py", "")
    write("shout.py", SHOUT.replace(old, new))
    with pytest.raises(PipelineError) as caught:
        Application.load(write("p.xml", '<pipeline><tokenizer/><module class="shout.py:Shout"/></pipeline>'))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("file", "command"),
    [("gate/app.xgapp", "convert app.xgapp -o pipeline.xml"), ("feature-sets/experiment.xml", "experiment experiment")],
)
def test_another_kind_of_file_names_its_command(file, command):
    with pytest.raises(PipelineError, match=f"is for: margent {command}"):
        Application.load(ROOT / "examples" / file)
