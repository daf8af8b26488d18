"""Makes the table that `<subwords>` reads from the input embeddings of a WordPiece model such as BERT.

    python tools/make_subwords.py google-bert/bert-base-multilingual-cased subwords.safetensors

It needs huggingface_hub, unless the model is a folder with `vocab.txt` and `model.safetensors`.
"""

from pathlib import Path

import numpy as np
import regex
import typer
from margent.modules.features.lexicon import CONTINUED, word_keys
from margent.modules.features.semantic import SUBWORDS
from margent.modules.learning.storage import save_model
from safetensors import safe_open

LATIN = r"[\x21-\u017f\u2013\u2014\u2022\u2026\u20ac]+"
_RMS = 16
"""Of the stored whole numbers. Only a vector's direction counts, and few steps make the file compress well."""


def main(model: str, output: Path, dimensions: int = 128, alphabet: str = LATIN) -> None:
    """Keeps the subwords that ALPHABET matches, and their first principal components."""
    if not (folder := Path(model)).is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(model, allow_patterns=["vocab.txt", "model.safetensors"]))
    pieces = (folder / "vocab.txt").read_text(encoding="utf-8").split("\n")
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        name = next(name for name in weights.keys() if name.endswith("word_embeddings.weight"))  # noqa: SIM118
        embeddings = weights.get_tensor(name).astype(np.float32)
    kept = [
        row
        for row, piece in enumerate(pieces)
        if regex.fullmatch(alphabet, piece.removeprefix(CONTINUED)) and not regex.fullmatch(r"\[\w+\]|<\w>", piece)
    ]
    kept = np.array(kept)[np.sort(np.unique(word_keys([pieces[row] for row in kept], False), return_index=True)[1])]
    centred = embeddings[kept] - embeddings[kept].mean(0)
    reduced = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimensions]
    vectors = np.rint(reduced * (_RMS / reduced.std())).clip(-127, 127).astype(np.int8)
    save_model(
        output, SUBWORDS, {"from": model}, {"keys": word_keys([pieces[row] for row in kept], False), "vectors": vectors}
    )
    print(f"{len(kept):,} subwords, {output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    typer.run(main)
