from margent.pipeline import Document
from margent.wrappers import Application
from playwright.sync_api import expect

TEXT = "😀 </script><img src=x onerror=alert(1)> Bo saw Rome and Rome, New York, Acme and Oslo."


def test_the_report_groups_mistakes_and_opens_them_in_the_viewer(page, write, tmp_path):
    found = {"PER": "Bo|Rome", "LOC": "York|<img"}
    modules = "".join(f'<regex type="{t}" pattern="{p.replace("<", "&lt;")}"/>' for t, p in found.items())
    doc = Document(TEXT)
    for type, text in (("PER", "Bo"), ("LOC", "Rome "), ("LOC", "Rome,"), ("LOC", "New York"), ("LOC", "Oslo")):
        doc.add(type, TEXT.index(text), TEXT.index(text) + len(text.strip(" ,")), set="Key")
    Application.load(write("p.xml", f"<pipeline>{modules}</pipeline>")).evaluate([doc], report=tmp_path / "r.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator(".matrix td")).to_have_text(["·", "2", "2", "·", "1", "·", "2", "·", "·"])
    rows = page.locator(".rows .what")
    expect(rows).to_have_text(["Rome LOC found as PER", "<img LOC", "Oslo LOC", "New York LOC found as York LOC"])
    page.get_by_title("Gold: LOC. Found: nothing.").click()
    expect(rows).to_have_count(2)
    rows.first.click()
    page.locator(".line").click()
    expect(page.locator("dialog aside h3")).to_have_text("Oslo")
