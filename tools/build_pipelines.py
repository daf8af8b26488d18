"""Rebuilds the models of the bundled pipelines, and prints their scores.

    pip install -e '.[recipe]'
    python tools/build_pipelines.py DATA WORK [LANGUAGE...]

DATA holds the folders ner, text, ud and linking. WORK keeps what the larger models have labelled, which takes about
35 minutes on one core with bfloat16. With that at hand, a language takes about a minute.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from margent.wrappers import Application
from recipe import raw_text, teachers, training_sets, word_facts
from recipe.calibration import calibrate, judged
from recipe.examples import documents_of
from recipe.held_out import development, held_out, parts

BUNDLED = Path(__file__).parents[1] / "pipelines_xml"
PIPELINES = {"en": "english", "es": "spanish", "nl": "dutch", "cs": "czech", "de": "german"}
SETTINGS = {
    "en": {"epochs": 6, "prune": 0.12},
    "es": {"epochs": 7, "prune": 0.05},
    "nl": {"epochs": 8, "prune": 0.07},
    "cs": {"epochs": 7, "prune": 0.08},
    "de": {"epochs": 10, "prune": 0.045, "learning-rate": 0.05, "hidden": 64},
}
CONFIDENCE_BANDS = ((0, 0.6), (0.6, 0.85), (0.85, 0.95), (0.95, 1.01))


def label_raw_text(data: Path, work: Path, language: str) -> None:
    file = work / f"{language}.jsonl"
    if language not in ("en", "nl", "cs") or file.exists():
        return
    model: dict[str, str | Path] = {"name": teachers.ENGLISH_TEACHER}
    if language != "en":
        label_raw_text(data, work, "en")
        model = {"folder": work / "teacher"}
        if not (work / "teacher").exists():
            teachers.fine_tune(training_sets.teacher_set(data, work), work / "teacher")
    unfinished = file.with_suffix(".partial")
    teachers.label(raw_text.worth_labelling(data, language), language, unfinished, **model)
    unfinished.rename(file)


def train(data: Path, work: Path, language: str) -> None:
    label_raw_text(data, work, language)
    name, examples = PIPELINES[language], training_sets.training_set(data, work, language)
    with TemporaryDirectory() as folder:
        Application(name, SETTINGS[language] | {"calibrate": False}, "none").train(documents_of(examples), folder)
        print(name, " ".join(Path(folder, "training.json").read_text().split()))
        trained, target = next(Path(folder).glob("*-ner.safetensors")), BUNDLED / name / "ner.safetensors"
        calibration = calibrate(trained, target, lambda: Application.load(name), development(data, language))
    print(f"{name}: {target.stat().st_size / 1e6:.1f} MB, {calibration}")


def print_scores(data: Path, language: str) -> None:
    """As rows for the card's two tables."""
    app = Application.load(PIPELINES[language])
    for part in parts(language):
        docs = held_out(data, language, part)
        four = app.evaluate(docs).strict
        three = app.evaluate(docs, labels={"Misc": ""}).strict
        types = [three.types[type]["f1"] for type in ("Person", "Organization", "Location")]
        print(
            part, *(f"{score:.1f}" for score in (three.precision, three.recall, three.f1, *types, four.f1)), sep=" | "
        )
        confidences, right = judged(app, docs)
        bands = [(low <= confidences) & (confidences < high) for low, high in CONFIDENCE_BANDS]
        print(part, *(f"{confidences[band].mean():.2f}: {right[band].mean():.2f}" for band in bands), sep=" | ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("languages", nargs="*", default=list(PIPELINES))
    parser.add_argument("--spaces", action="store_true", help="first rebuild the spaces of crf-semantic")
    parser.add_argument("--scores-only", action="store_true", help="score the present models")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for language in arguments.languages:
        if arguments.spaces:
            space = word_facts.word_facts(word_facts.own_space(arguments.data, language), language)
            space.save(BUNDLED / f"crf-semantic/{language}.safetensors")
        if not arguments.scores_only:
            train(arguments.data, arguments.work, language)
        print_scores(arguments.data, language)


if __name__ == "__main__":
    main()
