"""Runs the commands and code of the README, the manual and the examples, and checks their XML against the schema."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import typer
from lxml import etree
from margent.modules.formats import write_documents
from margent.pipeline import Document
from margent.wrappers.console.commands import cli
from support import ROOT, TINY_CORPUS
from typer.testing import CliRunner

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = sorted(readme.parent.name for readme in ROOT.glob("examples/*/README.md"))
NOT_RUN = re.compile(r"margent (serve|semantics|neighbours)|--cluster|workers[ =]|--data|spaces|transformer|dask")
"""These need a server, a cluster, a download or minutes, and have tests of their own. Their options are checked."""
OWN_PIPELINES = {"morphology.md": {"pipeline.xml": "<tagger/><lemmatizer/>", "hps.xml": '<stemmer algorithm="hps"/>'}}
TREEBANK = "1\tDogs\tdog\tNOUN\t_\t_\t_\t_\t_\t_\n2\tbarked\tbark\tVERB\t_\t_\t_\t_\t_\t_\n\n"


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def margent(*words):
    result = CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def follow(page):
    """Does what the page says, in the working folder, and returns what the commands print."""
    printed, names = "", {"__name__": "docs", "texts": ["One text.", "Another."]}
    for language, code in blocks(page):
        if language == "python":
            compiled = compile(code, f"a block of {page.name}", "exec")
            if not NOT_RUN.search(code):
                exec(compiled, names)
        for line in code.replace("\\\n", " ").splitlines() if language in ("", "sh") else ():
            for command in re.findall(r"(?:^|&& |\$ )(margent [^&|>]*)", line):
                _, name, *words = shlex.split(command, comments=True)
                if NOT_RUN.search(command):
                    typer.main.get_command(cli).commands[name].make_context(name, words)
                else:
                    printed += margent(name, *words)
    return printed


@pytest.fixture(scope="module")
def schema():
    return etree.XMLSchema(etree.XML(margent("modules", "--schema")))


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """What the manual takes its reader to have."""
    folder = tmp_path_factory.mktemp("user")
    for example in ("products", "customers", "gate"):
        shutil.copytree(ROOT / "examples" / example, folder, dirs_exist_ok=True)
    for name in ("reports", "archive", "sample", "texts"):
        shutil.copytree(folder / "documents", folder / name)
    for name in ("train", "dev", "test", "corpus", "small"):
        (folder / f"{name}.conll").write_text(TINY_CORPUS * 5)
    (folder / "seeds.csv").write_text("name,type\nAda Lovelace,Person\nLondon,Location\n")
    (folder / "tickets.csv").write_text("id,subject\n1,Ada Lovelace cannot log in\n")
    shutil.make_archive(str(folder / "reports"), "zip", folder / "reports")
    margent("convert", folder / "train.conll", "--to", "brat", "-o", f"{folder}/brat-folder/")
    for name in ("train", "dev", "test"):
        (folder / f"{name}.conllu").write_text(TREEBANK * 5)
    (folder / "raw-texts").mkdir()
    (folder / "raw-texts/a.txt").write_text((ROOT / "LICENSE").read_text() * 5)
    doc = Document("Good.")
    for name in ("ann1", "ann2"):
        doc.add("sent", 0, 5, {"Op": "positive"}, name)
    write_documents(doc, folder / "corpus.xml", "gate-xml")
    (folder / "annotators.xml").write_text(next(c for _, c in blocks(ROOT / "docs/evaluation.md") if "diff-score" in c))
    margent("train", "crf", folder / "train.conll", "-o", folder / "my-model")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "user"))
    for name, modules in OWN_PIPELINES.get(page.name, {}).items():
        Path(name).write_text(f"<pipeline><tokenizer/><sentence-splitter/>{modules}</pipeline>")
    follow(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_xml_and_links(page, schema):
    for language, code in blocks(page):
        if language == "xml" and not code.startswith("<experiment"):
            schema.assertValid(etree.XML(code if code.startswith("<pipeline") else f"<pipeline>{code}</pipeline>"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_schema_takes_every_pipeline_and_refuses_mistakes(schema):
    files = [file for folder in ("pipelines_xml", "examples", "tools") for file in (ROOT / folder).rglob("*.xml")]
    pipelines = [tree for file in files if (tree := etree.parse(file)).getroot().tag == "pipeline"]
    assert len(pipelines) > 8
    for pipeline in pipelines:
        schema.assertValid(pipeline)
    for mistake in ("<tokeniser/>", '<merge policy="best"/>', '<disambiguator threshold="2"/>', "<jape/>"):
        assert not schema.validate(etree.XML(f"<pipeline>{mistake}</pipeline>"))


EXPECTED = {
    "products": {"": ['"type":"Order"', "fired"]},
    "customers": {
        "mentions.csv": ["Person,Alan Turing", ",C2,European Central Bank,"],
        "summary.csv": ["NIL1,Charles Babbage,Person,false,2,2"],
    },
    "correcting": {"": ['"type":"Ship","text":"Fulmar"'], "errors.html": ["Ship"], "tasks.json": ["Location"]},
    "gate": {"": ['"type":"Organization","text":"Harbour Tools Ltd"'], "notice.xml": ['Type="Lookup"']},
    "own-module": {"": ['"text":"12 kg","value":12', '"text":"2 t"']},
    "feature-sets": {
        "": ["Paired test of words and affixes against words"],
        "results/comparisons.csv": ["words and affixes"],
        "model/pipeline.xml": ["<affixes"],
    },
}


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_as_init_makes_it(example, tmp_path, monkeypatch):
    assert example in margent("init")
    margent("init", tmp_path / "new", "--template", example)
    monkeypatch.chdir(tmp_path / "new")
    monkeypatch.setattr(sys, "path", [str(Path.cwd()), *sys.path])
    if Path("pipeline.xml").exists():
        etree.XMLSchema(file="margent.xsd").assertValid(etree.parse("pipeline.xml"))
    printed = follow(Path("README.md"))
    for file, expected in EXPECTED[example].items():
        content = Path(file).read_text(encoding="utf-8") if file else printed
        assert [text for text in expected if text not in content] == []


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "products.csv").write_text("mine")
    with pytest.raises(Exception, match="exists already"):
        margent("init", tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("products.csv", "mine")]


def test_a_model_trained_on_corrections_links_to_a_list(write, tmp_path):
    example = ROOT / "examples/correcting"
    margent("train", example, example / "corrected.json", "-o", tmp_path / "model")
    ships = write("ships.csv", "id,name\nS1,Fulmar\n")
    printed = margent("run", tmp_path / "model", "--text", "The Fulmar left Aberdeen.", "--set", f"entities={ships}")
    assert '"link":"S1"' in printed
