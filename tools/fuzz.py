"""Fuzzes one of our parsers with atheris: python tools/fuzz.py TARGET [-max_total_time=120] [other libFuzzer flags]

Any failure but a MargentError is a fault. Kernels run with bounds checks here, which they otherwise lack.
Each new kind of fault is printed and saved in the working folder, and the search goes on.
"""

import io
import os
import re
import struct
import sys
import tempfile
import traceback
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from zlib import crc32

SCRATCH = Path(tempfile.gettempdir(), "margent-fuzz")
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(SCRATCH / "kernels")}

import atheris  # noqa: E402

ROOT = Path(__file__).parents[1]
WITH_KERNELS = [
    ".".join(("margent", *file.relative_to(ROOT).with_suffix("").parts))
    for file in ROOT.glob("modules/**/*.py")
    if re.search("@(kernel|compiled|inlined)", file.read_text("utf-8"))
]
"""numba cannot compile instrumented code, so the fuzzer does not see which branches these take."""

with atheris.instrument_imports(include=["margent"], exclude=WITH_KERNELS):
    from margent.modules.formats import FORMATS, Options, make_format
    from margent.modules.formats.destination import convert
    from margent.modules.formats.files.output import Files
    from margent.modules.formats.own import binary
    from margent.modules.formats.reading import read_upload
    from margent.modules.rules.gazetteer import Gazetteer
    from margent.modules.rules.jape import Jape

    for name, entry in FORMATS.items():
        make_format(name, Options(), writing=not entry.reads)

from margent.modules.segmentation.sentence_splitter import SentenceSplitter  # noqa: E402
from margent.modules.segmentation.tokenizer import Tokenizer  # noqa: E402
from margent.pipeline import Document, MargentError  # noqa: E402
from margent.pipeline.contract import TEXTS  # noqa: E402

TEXT = "Dr. Ada Lovelace didn't pay $4.50 (order no. 48213) at a@b.cz, http://x.org/a. Příliš 😀 NEW York!\n\nBye."
WORDS = (
    f'-1 0 1e999 4294967296 {"9" * 20} ² ٣ İ ß \ufeff \u2028 \x85 \0 \r \t null [] {{}} "" \\ud800 \\u0000 '
    "-DOCSTART- B- I- 1-2 1.1 Entity=( NE= SpacesAfter= ; T1 R1 E1 A1 #1 N1 * Arg1: < > <P <pf "
    "Macro: Template: Priority: Options: MultiPhase: Phases: Input: [2,1] [0,0] ()* !Token =~ ==~ "
    "@length @string contains within"
)
"""What random bytes would be slow to hit on."""
WORK = SCRATCH / str(os.getpid())
TOKENIZERS = [Tokenizer(language=language) for language in ("en", "cs", "es", "nl", "de")] + [Tokenizer(style="annie")]
SPLITTER = SentenceSplitter()


def sample() -> Document:
    doc = SPLITTER.run(TOKENIZERS[0].run(Document(TEXT, "a")))
    for type, start, end in (("P", 4, 16), ("pf", 4, 7), ("gu", 89, 97)):
        doc.add(type, start, end, {"link": "Q1"})
        doc.entity_types.add(type)
    return doc


def written(format: str, doc: Document) -> bytes:
    writer, stream = make_format(format, Options(), writing=True), io.BytesIO()
    if isinstance(part := convert(doc, writer), Files):
        return part.contents.get(".ann") or b"".join(part.contents.values())
    writer.write([part], stream)
    return stream.getvalue()


def saved(name: str, content: bytes) -> Path:
    (WORK / name).unlink(missing_ok=True)  # Overwriting would wait for the disk.
    (WORK / name).write_bytes(content)
    return WORK / name


def used(docs: object) -> None:
    """What was read must be safe to look at, to annotate and to write."""
    for doc in docs:
        assert all(0 <= a.start <= a.end <= len(doc.text) for name in doc.set_names for a in doc.annotations(set=name))
        SPLITTER.run(TOKENIZERS[0].run(doc))
        for format in ("bdocjs", "binary", "conll", "jsonl"):
            written(format, doc)


def reading(format: str) -> Callable[[bytes], None]:
    return lambda content: used(read_upload("input", io.BytesIO(content), format, Options("utf-8"), 1 << 20))


def brat(content: bytes) -> None:
    from margent.modules.formats import read_documents

    saved("a.ann", content)
    used(read_documents(saved("a.txt", TEXT.encode()), "brat", Options("utf-8")))


def framed(content: bytes) -> None:
    """With right lengths and checksum, or the fuzzer would never get past them."""
    described, text, offsets = (*content.split(b"\n\xff", 2), b"", b"")[:3]
    content = struct.pack("<II", len(described), len(text)) + described + text + offsets
    frame = struct.pack("<II", len(content), crc32(content)) + content + bytes(8)
    reading("binary")(binary.MAGIC + bytes([binary.VERSION]) + frame)


def jape(content: bytes) -> None:
    Jape(grammar=saved("a.jape", content)).run(sample()).annotations()


def lists(content: bytes) -> None:
    kind, content = ("a.lst", "a.csv", "a.def")[sum(content[:1]) % 3], content[1:]
    saved("b.lst", b"Ada Lovelace:a=b\nYork\n")
    Gazetteer(lists=saved(kind, content), case_sensitive=len(content) % 2 == 0).run(sample()).annotations()


def tokenizer(content: bytes) -> None:
    text = content.decode(errors="ignore") if len(content) % 8 else content.decode("utf-16", "ignore")
    for module in TOKENIZERS:
        doc = SPLITTER.run(module.run(Document(text)))
        for starts, ends in (doc.layer("Token").spans, doc.layer("Sentence").spans):
            assert (starts < ends).all() and (ends[:-1] <= starts[1:]).all() and (ends <= len(text)).all()
        assert sum(map(str.isalnum, "".join(doc.layer("Token").texts()))) == sum(map(str.isalnum, text))


def seeds(target: str) -> list[bytes]:
    if target == "jape":
        files = [*ROOT.glob("examples/**/*.jape"), *ROOT.glob("modules/**/*.jape")]
        shared = Path(os.environ.get("MARGENT_DATA", ROOT.parent / "shared"))
        return [file.read_bytes() for file in (*files, *shared.glob("conformance/jape/*/grammar.jape"))]
    if target == "lists":
        return [b"\0Ada:a=b\nNew York\tx=y\n", b"\1name,id,type\nAda,1,Person\n", b"\2b.lst:person:full:en:Lookup\n"]
    if target == "binary":
        frame = written("binary", sample())[len(binary.MAGIC) + 9 : -8]
        first, second = accumulate(struct.unpack_from("<II", frame))
        return [b"\n\xff".join((frame[8 : 8 + first], frame[8 + first : 8 + second], frame[8 + second :]))]
    if target == "tokenizer":
        return [
            text.encode() for text in (TEXT, *TEXT.split(), *TEXTS[:5], "„Č. 3. s.r.o.“ z'n ¿1.ª? U.S.A.'s :-) 1,5%")
        ]
    return [written(target, sample())]


def main() -> None:
    targets = {name: reading(name) for name in ("conll", "conllu", "cnec", "jsonl")}
    targets |= {"brat": brat, "binary": framed, "jape": jape, "lists": lists, "tokenizer": tokenizer}
    if (target := "".join(sys.argv[1:2])) not in targets:
        sys.exit(f"choose a target from: {' '.join(targets)}")
    WORK.mkdir(parents=True)
    (corpus := SCRATCH / target).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    seen = set()

    def attempt(content: bytes) -> None:
        try:
            targets[target](content)
        except MargentError:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{target}-{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}") not in seen:
                seen.add(kind)
                Path(kind).write_bytes(content)
                print(f"FAULT {kind}: {content[:300]!r}\n{traceback.format_exc(-3)}", flush=True)

    for seed in seeds(target):  # Compiles the kernels before the clock starts.
        attempt(seed)
    words = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS.split(" "))
    (WORK / "words").write_text("".join(f'"{word}"\n' for word in words))
    flags = ["-max_len=2000", "-timeout=30", "-keep_seed=1", f"-dict={WORK / 'words'}"]
    atheris.Setup([sys.argv[0], str(corpus), *flags, *sys.argv[2:]], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
