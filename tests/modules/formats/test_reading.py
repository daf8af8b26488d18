"""Files as people have them, and the messages for those that cannot be read."""

import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest
from margent.modules.formats import Options, read_documents, write_documents
from margent.modules.formats.files.sources import TooLarge
from margent.modules.formats.reading import read_upload
from margent.pipeline import GOLD, Document, InputError
from support import TINY_CORPUS, labelled

CZECH = "Václav Havel žil v Praze a často jezdil do Českých Budějovic.\r\nPřijel tam Tomáš Novák ze Škody."
SPANISH = "José Muñoz viajó a Málaga el año pasado, según informó la compañía."


@pytest.fixture
def read(write):
    def read_file(name, content, format=None, **options):
        return list(read_documents(write(name, content), format, Options(**options)))

    return read_file


def gold(docs):
    return [pair for doc in docs for pair in labelled(doc.entities_in(GOLD))]


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(CZECH, "utf-8"), (CZECH, "utf-8-sig"), (CZECH, "utf-16"), (CZECH, "cp1250"), (SPANISH, "cp1252")],
)
def test_encodings_give_the_same_text(read, text, encoding):
    assert read("a.txt", text.encode(encoding))[0].text == text


def test_an_encoding_can_be_given(read):
    assert read("a.txt", "Ašer".encode("cp852"), encoding="cp852")[0].text == "Ašer"


@pytest.mark.parametrize(
    "text",
    [
        "my e-mail\nyour e-book\nhis i-pod\n",
        "Ada Lovelace\nAlan Turing\n",
        "if a <b and c> d then <td colspan=2>\n",
        "{not json} at all",
        "Text\nA heading came first, and this is prose.\n",
        "<3 to everyone",
        "PK is a film.",
    ],
)
def test_text_is_not_mistaken_for_another_format(read, text):
    for name in ("a.txt", "a"):
        assert [(doc.text, doc.set_names) for doc in read(name, text)] == [(text, [""])]


@pytest.mark.parametrize(
    "tags",
    [
        "I-PER I-PER B-PER O I-LOC",
        "B-PER I-PER B-PER O B-LOC",
        "B-PER L-PER U-PER O U-LOC",
        "B-PER E-PER S-PER O S-LOC",
    ],
)
@pytest.mark.parametrize(("separator", "line_end"), [(" ", "\n"), ("\t", "\r\n")])
def test_tag_schemes(read, tags, separator, line_end):
    rows = [
        f"{word}{separator}NN{separator}{tag}"
        for word, tag in zip(["Ada", "King", "Alan", "#", "Kent"], tags.split(), strict=True)
    ]
    docs = read("a.txt", line_end.join([f"-DOCSTART-{separator}O", "", *rows]))
    assert gold(docs) == [("Ada King", "PER"), ("Alan", "PER"), ("Kent", "LOC")]
    assert docs[0].text == "Ada King Alan # Kent"


@pytest.mark.parametrize(
    "marks", [("NER=B-PER", "NER=I-PER"), ("NE=PER_1", "NE=PER_1"), ("Entity=(e1-PER-1", "Entity=e1)")]
)
def test_entities_in_misc(read, marks):
    rows = [("1", "Ada", marks[0]), ("2", "King", f"{marks[1]}|SpaceAfter=No"), ("3", ".", "_")]
    docs = read("a.conllu", "".join("\t".join([id, form, *"_" * 7, misc]) + "\n" for id, form, misc in rows))
    assert docs[0].text == "Ada King." and gold(docs) == [("Ada King", "PER")]


def test_html_blocks_and_cells_stay_apart(read, english):
    page = "<title>News</title><script>x()</script><p>Ada <b>Love</b>lace &amp;\n co<table><tr><td>New<td>York</table>"
    doc = english.annotate(read("a.html", page)[0])
    assert doc.layer("Sentence").texts() == ["News", "Ada Lovelace & co", "New", "York"]
    assert doc.layer("td", "Original markups").texts() == ["New", "York"]
    assert doc.layer("b", "Original markups").texts() == ["Love"]


def test_xml_fields_stay_apart_and_inline_elements_are_gold(read):
    xml = '<r><a1>New</a1><a2>York</a2><p>By <ENAMEX TYPE="PERSON">Ada</ENAMEX>, <i>in</i> <Town>Kent</Town>.</p></r>'
    docs = read("a.xml", xml)
    assert docs[0].text == "New\n\nYork\n\nBy Ada, in Kent." and gold(docs) == [("Ada", "PERSON"), ("Kent", "Town")]


@pytest.mark.parametrize("name", ["a.xml", "a.xmi"])
def test_xml_never_loads_another_file(read, write, name):
    secret = write("secret.txt", "secret")
    with pytest.raises(InputError, match="never loaded"):
        read(name, f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]><r>&e;</r>')


def test_gate_xml_in_any_spelling(read):
    xml = """<GateDocument>
    <TextWithNodes>&#55357;&#56832;<Node id='7'/><![CDATA[<Node id="1"/>]]><Node id="9"/>
    </TextWithNodes>
    <AnnotationSet><!-- <Annotation Id="1" Type="Gone" StartNode="7" EndNode="9"></Annotation> -->
    <Annotation EndNode="9" Type="A" StartNode="7"><Feature><Name>n</Name>
    <Value className="java.util.ArrayList" itemClassName="java.lang.Integer">1;2</Value></Feature></Annotation>
    </AnnotationSet></GateDocument>"""
    (annotation,) = read("a.xml", xml)[0].annotations()
    assert (annotation.start, annotation.text, annotation.features) == (1, '<Node id="1"/>', {"n": [1, 2]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n7,"Ada, of\nKent"\n'),
        ("a.csv", '\ufeffExport\r\n\r\nid; Text \r\n;\r\n7;"Ada, of\nKent"\r\n'),
        ("a.txt", 'id,text\n7,"Ada, of\nKent"\n'),
        ("a.tsv", 'id\ttext\n7\t"Ada, of\nKent"'),
        ("a.jsonl", '\n{"id": "7", "text": "Ada, of\\nKent"}\r\n\n'),
        ("a.json", '[\n{"id": "7",\n "Body": "Ada, of\\nKent"}]'),
    ],
)
def test_records_with_a_text_column(read, name, content):
    assert [(doc.text, doc.features) for doc in read(name, content)] == [("Ada, of\nKent", {"id": "7"})]


def test_offsets_in_other_units_are_recognised(read):
    value = {"start": 3, "end": 6, "text": "Ada", "labels": ["P"]}
    task = {"data": {"text": "😀 Ada"}, "annotations": [{"result": [{"value": value}]}]}
    assert gold(read("a.json", json.dumps(task))) == [("Ada", "P")]
    assert gold(read("a.jsonl", '{"text": "Hi\\r\\nAda left", "label": [[3, 6, "P"]]}')) == [("Ada", "P")]
    sets = {"": {"annotations": [{"type": "P", "start": 3, "end": 6, "id": 0}]}}
    bdoc = json.dumps({"text": "😀 Ada", "offset_type": "j", "annotation_sets": sets})
    assert labelled(read("a.bdocjs", bdoc)[0].annotations()) == [("Ada", "P")]


def test_docx(read, tmp_path):
    word = pytest.importorskip("docx").Document()
    word.add_heading("Report")
    word.add_paragraph("Ada ").add_run("Lovelace").bold = True
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, ("New", "York"), strict=True):
        cell.text = text
    word.save(stream := io.BytesIO())
    (doc,) = read("a.docx", stream.getvalue())
    assert doc.text == "Report\n\nAda Lovelace\n\nNew\n\nYork"
    assert doc.layer("paragraph", "Original markups").texts() == ["Report", "Ada Lovelace", "New", "York"]


def test_docx_text_is_what_python_docx_reads(read):
    word = (docx := pytest.importorskip("docx")).Document()
    word.add_heading("Report", 2).paragraph_format.tab_stops.add_tab_stop(1000)
    word.add_paragraph("Ada\tLovelace\nof London").add_run("!").add_break(docx.enum.text.WD_BREAK.PAGE)
    word.sections[0].footer.add_paragraph("Acme Ltd")
    word.save(stream := io.BytesIO())
    (doc,) = read("a.docx", stream.getvalue())
    assert doc.text == "\n\n".join([*(paragraph.text for paragraph in word.paragraphs), "Acme Ltd"])
    assert doc.annotations("paragraph", "Original markups")[0].features == {"style": "Heading2"}
    assert doc.layer("footer", "Original markups").texts() == ["Acme Ltd"]


def test_deeply_nested_yaml_is_refused(read):
    pytest.importorskip("yaml")
    with pytest.raises(InputError, match="nest"):
        read("a.bdocym", "[" * 200_000)


def test_pdf(read):
    pytest.importorskip("pypdfium2")
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 2/Kids[3 0 R 5 0 R]>>"]
    for number, text in ((4, "Ada Lovelace"), (6, "Prague")):
        content = f"BT /F 12 Tf 20 50 Td ({text}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 99]/Resources{font}/Contents {number} 0 R>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    pages = read("a.pdf", f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")[0].annotations("page", "Original markups")
    assert [(page.text, page.features["number"]) for page in pages] == [("Ada Lovelace", 1), ("Prague", 2)]


PAIR = {
    "d/a.ann": b"T1\tPER 0 3\tAda\n",
    "d/a.txt": b"Ada left",
    "d/annotation.conf": b"[entities]",
    "__MACOSX/x": b"\0",
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped(PAIR)),
        ("a.tar.gz", tarred(PAIR)),
        ("a.zip", zipped({"inner.zip": zipped(PAIR)})),
        ("a.conll.gz", gzip.compress(b"Ada B-PER\nleft O\n")),
        ("a.conll.xz", lzma.compress(b"Ada B-PER\nleft O\n")),
    ],
    ids=range(5),
)
def test_archives_and_compression(read, name, content):
    for docs in (read(name, content), list(read_upload(name, io.BytesIO(content), None, Options(), 50_000))):
        assert [doc.text for doc in docs] == ["Ada left"] and gold(docs) == [("Ada", "PER")]


def test_an_upload_has_no_siblings(write):
    write("a.ann", "T1\tPER 0 3\tAda\n")
    (doc,) = read_upload(str(write("a.txt", "other")), io.BytesIO(b"Ada"), None, Options(), 100)
    assert (doc.text, doc.set_names) == ("Ada", [""])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"a" * 20_001),
        ("a.txt.gz", gzip.compress(b"a" * 20_001)),
        ("a.zip", zipped({f"{n}.txt": "a" * 8000 for n in range(3)})),
        ("a.tgz", tarred({"a.txt": b"a" * 20_001})),
    ],
    ids=range(4),
)
def test_the_size_limit_counts_unpacked_bytes(name, content):
    with pytest.raises(TooLarge, match="more than 20,000 bytes"):
        list(read_upload(name, io.BytesIO(content), None, Options(), 20_000))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "a.txt: the file is empty"),
        ("a.txt.gz", gzip.compress(b"text" * 99)[:-9], "cut short"),
        ("a.zip", zipped(PAIR)[:-30], "cut short"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n{"text": "c"}\n', "a.jsonl:2: not valid JSON"),
        ("a.jsonl", '{"note": "a"}', "--text-column"),
        ("a.jsonl", '{"text": "a", "label": [[0, 9, "P"]]}', "a.jsonl:1: P spans 0..9"),
        ("a.csv", "id,note\n1,a\n", "--text-column"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "a.csv:3: this row has 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "a.csv:2: a quoted cell"),
        ("a.conll", TINY_CORPUS + "Ada B-PER x\n", "a.conll:16: expected 2 columns"),
        ("a.conll", "This is only a sentence.\n", "not in CoNLL columns"),
        ("a.xml", "<r>\n<p>cut", "a.xml:2: not well-formed"),
        ("a.bdocjs", '{"text": "a"}', "annotation_sets"),
        ("a.margent", "text", "not in Margent's binary form"),
        ("a.margent", b"\x89Margent\n\x09", "format version 9"),
        ("a.ann", "T1\tPER 0 3\tAda\n", "needs the .txt"),
        ("a.cnec", "a\n<ps Hus\n", "a.cnec:2: the entity '<ps' is not closed"),
        ("a.pdf", "text", "not a PDF"),
        ("a.docx", "text", "not a .docx"),
    ],
    ids=range(19),
)
def test_a_bad_file_gets_one_message(read, name, content, message):
    with pytest.raises(InputError) as raised:
        read(name, content)
    assert message in str(raised.value) and name in str(raised.value)


def test_a_cut_or_changed_binary_file_is_refused(read, tmp_path):
    write_documents([Document("Ada"), Document("Alan")], tmp_path / "whole.margent")
    content = (tmp_path / "whole.margent").read_bytes()
    assert [doc.text for doc in read("twice.margent", content * 2)] == ["Ada", "Alan"] * 2
    for damaged in (content.replace(b"Alan", b"Alen"), *(content[:size] for size in range(len(content)))):
        with pytest.raises(InputError):
            read("a.margent", damaged)


def test_records_are_streamed():
    class Endless(io.RawIOBase):
        def read(self, size):
            return (b'{"text": "abc"}\n' * (size // 16 + 1))[:size]

    assert next(read_upload("a.jsonl", Endless(), None, Options(), 5 << 20)).text == "abc"
