import pytest
from margent.pipeline.contract import check_module
from margent.wrappers import Application
from margent.wrappers.application import REGISTRY
from support import ROOT, labelled

EXAMPLE = ROOT / "examples/products"
TEXT = (EXAMPLE / "order.txt").read_text()
SETTINGS = {
    "disambiguator": {"entities": ROOT / "examples/customers/customers.csv"},
    "gazetteer": {"lists": EXAMPLE / "products.csv", "entities": "Product"},
    "jape": {"grammar": EXAMPLE / "orders.jape"},
    "regex": {"pattern": r"(?P<digits>\d+)", "type": "Number"},
    "filter": {"min_length": 6},
    "copy": {"to_set": "Copy"},
    "rename": {"to_type": "Name"},
    "if": {"feature": "language"},
}


@pytest.mark.parametrize("name", REGISTRY.module_names())
def test_every_module_keeps_the_contract(name, english, corpus, tmp_path):
    if name == "vote":
        voters = english.pipeline.modules[2:4]
        return check_module(REGISTRY.module(name)(*voters), english.pipeline.modules[:2], [TEXT])
    if name == "interpolate":
        return check_module(REGISTRY.module(name)(english.pipeline.modules[2]), english.pipeline.modules[:2], [TEXT])
    if name == "classifier-ner":
        *earlier, module = Application.load("maxent").train(corpus, tmp_path / "model").pipeline.modules
        return check_module(module, earlier, [TEXT])
    if name == "sequence-ner":
        return check_module(english.pipeline.modules[2], english.pipeline.modules[:2], [TEXT])
    if name in ("transformer-ner", "topics"):
        pytest.skip("it needs a model that is not bundled, so its own tests check the contract")
    earlier = {"tokenizer": 0, "sentence-splitter": 1}.get(name, 3)
    check_module(REGISTRY.module(name)(**SETTINGS.get(name, {})), english.pipeline.modules[:earlier], [TEXT])


def test_annie_style_keeps_the_contract():
    tokenizer = REGISTRY.module("tokenizer")(style="annie")
    check_module(tokenizer)
    check_module(REGISTRY.module("sentence-splitter")(), [tokenizer])


def test_the_example():
    assert labelled(Application.load(EXAMPLE).annotate(TEXT).entities) == [
        ("Michael Jordan", "Person"),
        ("order no. 48213", "Order"),
        ("12", "Quantity"),
        ("Widget Pro", "Product"),
        ("Falcon 9", "Product"),
        ("$1,250", "Money"),
    ]
