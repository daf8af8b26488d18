from lxml import etree
from margent.modules.rules.gate_application import convert_application
from margent.pipeline import Document
from margent.wrappers import Application
from support import SHARED, labelled, needs_shared


def resource(tag, kind, **params):
    entries = "".join(f"<entry><string>{name}</string>{value}</entry>" for name, value in params.items())
    names = f"<resourceType>gate.{kind}</resourceType><resourceName>{kind}</resourceName>"
    return f"<{tag}>{names}<initParams><localMap>{entries}</localMap></initParams></{tag}>"


def test_a_converted_application_runs(write, tmp_path):
    write("app/my lists/l.def", "a.lst:city")
    write("app/my lists/a.lst", "prague")
    write("app/g.jape", "Phase: P Input: Lookup Rule: R ({Lookup}):m --> :m.City = {}")
    jape = resource("pr", "Transducer", grammarURL="<u><urlString>$relpath$g.jape</urlString></u>")
    lists = {
        "listsURL": "<u><urlString>$relpath$my%20lists/l.def</urlString></u>",
        "caseSensitive": "<boolean>false</boolean>",
    }
    file = write(
        "app/a.xgapp",
        f"""<gate.util.persistence.GateApplication><application><strategiesList><localList>
        <s><runMode>4</runMode><featureName>lang</featureName><featureValue>en</featureValue>{jape}</s>
        </localList></strategiesList><prList><localList>
        {resource("p", "DefaultTokeniser")}{resource("p", "DefaultGazetteer", **lists)}{resource("p", "POSTagger")}
        <p reference="../../../strategiesList/localList/s/pr"/>
        </localList></prList></application></gate.util.persistence.GateApplication>""",
    )
    xml, notes = convert_application(file, tmp_path)
    app = Application.load(write("p.xml", xml))
    assert [note.partition(",")[0] for note in notes] == [
        "POSTagger (gate.POSTagger) was left out; the nearest module is <tagger/>"
    ]
    assert labelled(app.annotate(Document("In Prague", features={"lang": "en"})).annotations("City")) == [
        ("Prague", "City")
    ]
    assert not app.annotate("In Prague").has("City")


@needs_shared
def test_annie_converts_and_lists_what_is_missing(tmp_path):
    xml, notes = convert_application(SHARED / "formats/gapp/ANNIE_with_defaults.gapp", tmp_path)
    assert [element.tag for element in etree.XML(xml).iterchildren("*")] == ["delete", "tokenizer", "sentence-splitter"]
    assert [
        kind for kind in ("Gazetteer", "POSTagger", "Transducer", "OrthoMatcher") if kind not in "".join(notes)
    ] == []
