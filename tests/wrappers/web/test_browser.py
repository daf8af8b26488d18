import io
import json

import pytest
from margent.modules.formats import Options, make_format
from margent.pipeline import Document
from playwright.sync_api import expect

MARKUP = "😀 <img src=x onerror=alert(1)> </script><!-- &amp; 👩‍👩‍👧 Ada Lovelace 𝒳 New York"


@pytest.fixture
def show(page, write):
    """Opens documents as the self-contained file, without a network."""

    def show_documents(*docs):
        writer, stream = make_format("html", Options(), writing=True), io.BytesIO()
        writer.write(map(writer.encode, docs), stream)
        page.context.set_offline(True)
        page.goto(write("view.html", stream.getvalue()).as_uri())

    return show_documents


def document(text, *spans, name=""):
    doc = Document(text, name)
    for type, part, *rest in spans:
        doc.add(type, text.index(part), text.index(part) + len(part), *rest)
        doc.entity_types.add(type)
    return doc


def pieces(page):
    """Each piece's text or label, and how many bars run under it."""
    script = (
        "n => n.map(m => [m.dataset.label ?? m.textContent, m.style.background.split('2.5px no-repeat').length - 1])"
    )
    return [tuple(piece) for piece in page.locator("mark").evaluate_all(script)]


def labels(page):
    return page.locator("mark[data-label]").evaluate_all("n => n.map(m => m.dataset.label)")


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8")


def test_pasted_text_stays_text_and_nothing_is_fetched_from_elsewhere(page, server):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(server.url)
    page.get_by_label("Pipeline").select_option("marked")
    page.get_by_label("Text to annotate").fill(MARKUP)
    page.get_by_label("Text to annotate").press("Control+Enter")
    page.locator("mark", has_text="New York").click()
    assert page.locator(".text").text_content() == MARKUP
    assert pieces(page) == [("Ada Lovelace", 1), ("Person", 1), ("New York", 1), ("City", 1)]
    assert page.locator("aside dd").all_inner_texts() == [f"{len(MARKUP) - 8}–{len(MARKUP)}", " 0.75"]
    assert not page.locator("img").count()
    page.get_by_label("Download format").select_option("conll")
    name, content = downloaded(page)
    assert name == "annotations.conll" and "New\tB-City\n" in content
    assert all(url.startswith(server.url) for url in urls)


def test_a_dropped_file_a_key_and_an_error(page, guarded):
    def drop(name):
        script = "name => { const d = new DataTransfer(); d.items.add(new File(['In New York'], name)); return d; }"
        page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(script, name)})

    page.goto(guarded.url)
    expect(page.get_by_role("status")).to_have_text("This server needs an API key.")
    page.get_by_label("API key").fill("open:sesame")
    drop("<i>.txt")
    expect(page.locator(".viewer h2")).to_have_text("<i>.txt")
    assert labels(page) == ["City"]
    drop("a.txt.gz")
    expect(page.get_by_role("status")).to_contain_text("a.txt.gz: ")


def test_nested_crossing_and_empty_spans(page, show):
    doc = document(
        "Bank of New York Times", ("Bank", "Bank of New York"), ("City", "New York"), ("Paper", "York Times")
    )
    doc.add("City", 22, 22)
    show(doc)
    assert pieces(page) == [
        *[("Bank of ", 1), ("New ", 2), ("York", 3), ("City", 3), ("Bank", 2)],
        *[(" Times", 1), ("City", 2), ("Paper", 1)],
    ]
    page.locator("mark", has_text="York").click()
    assert page.locator(".overlap").all_inner_texts() == ["Bank Bank of New York", "Paper York Times"]
    page.locator(".overlap").last.click()
    assert "".join(page.locator(".selected").all_text_contents()) == "York Times"


def test_types_and_sets_switch_across_documents(page, show):
    spans = [("Person", "Ada"), ("City", "York"), ("PER", "Ada", {}, "Key")]
    show(document("Ada in York", *spans), document("York, Ada", *spans))
    assert labels(page) == ["Person", "City"]
    page.get_by_role("checkbox", name="Key").check()
    page.get_by_role("checkbox", name="Person").press("Space")
    assert labels(page) == ["Key: PER", "City"]
    page.get_by_label("Document").select_option(index=1)
    assert labels(page) == ["City", "Key: PER"]
    page.get_by_role("checkbox", name="Default set").click()
    assert labels(page) == ["Key: PER"]


def test_the_keyboard_visits_every_annotation(page, show):
    show(document("Ada in New York", ("B", "Ada"), ("A", "Ada"), ("A", "New York"), ("B", "York")))
    page.locator(".text").focus()
    visited = []
    for key in [*["ArrowRight"] * 5, "ArrowLeft", "Home", "End"]:
        page.keyboard.press(key)
        visited.append(page.locator("aside header .tag").inner_text() + page.locator("aside h3").inner_text())
    assert visited == ["AAda", "BAda", "ANew York", "BYork", "BYork", "ANew York", "AAda", "BYork"]
    page.keyboard.press("Escape")
    expect(page.locator("aside h3")).to_have_text("4 annotations shown")


def test_names_and_features_stay_exact(page, show):
    features = {"<b>": "</script><i>", "link": 2**60 + 1, "size": 4.0, "none": None, "type": [1], "__proto__": "a"}
    show(document(MARKUP, ('<u a="b">', "Ada", features), name="<s>"))
    page.locator("mark").first.click()
    assert page.locator("aside dd").all_inner_texts()[1:] == ["</script><i>", str(2**60 + 1), "4.0", "null", "[1]", "a"]
    assert not page.locator("b, i, u, s, img").count()
    start, features["feature_type"] = MARKUP.index("Ada"), features.pop("type")
    entity = {"start": start, "end": start + 3, "type": '<u a="b">', "text": "Ada", **features}
    assert json.loads(downloaded(page)[1]) == {"name": "<s>", "text": MARKUP, "entities": [entity]}


@pytest.mark.parametrize("separator", [" ", "\n", "😀"])
def test_of_100_000_annotations_only_those_in_sight_are_drawn(page, show, separator):
    doc = Document(separator.join(f"w{number:06}" for number in range(100_000)))
    doc.add_layer("Word", range(0, 800_000, 8), range(7, 800_000, 8))
    show(doc)
    page.locator(".text").press("End")
    expect(page.locator(".selected").first).to_have_text("w099999")
    expect(page.locator(".selected").first).to_be_in_viewport()
    assert page.locator("mark").count() < 10_000
    assert page.locator(".text").text_content() == doc.text


def test_dark_and_narrow(page, show):
    page.set_viewport_size({"width": 320, "height": 600})
    show(document("x" * 300 + " Ada" + "\nmore" * 100, ("Person", "Ada", {"link": "y" * 200}), name="z" * 200))
    page.locator("mark").first.click()
    expect(page.locator("aside h3")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    expect(page.locator(".viewer")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".viewer")).to_have_css("background-color", "rgb(26, 29, 36)")


def test_two_documents_in_a_notebook(page, english):
    page.set_content("".join(english.annotate(text)._repr_html_() for text in ("I visited Prague.", MARKUP)))
    first, second = (page.frame_locator(f"iframe >> nth={number}") for number in range(2))
    first.locator("mark", has_text="Prague").click()
    expect(first.locator("aside header .tag")).to_have_text("Location")
    assert second.locator(".text").text_content() == MARKUP
