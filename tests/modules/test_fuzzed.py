"""The faults that tools/fuzz.py found, each cut down to a small case."""

import struct
from zlib import crc32

import pytest
from margent.modules.formats import read_documents
from margent.modules.formats.own.binary import MAGIC
from margent.modules.rules.gazetteer import Gazetteer
from margent.modules.rules.jape import Jape
from margent.pipeline import InputError, PipelineError


@pytest.mark.parametrize("ids", [b"[" + b"9" * 22 + b"]", b"9" * 19, b"-1"])
def test_an_impossible_id_in_the_binary_form(write, ids):
    header = b'["a",{},[],1,[""],[["","T",1,%b,false,{},{}]]]' % ids
    frame = struct.pack("<II", len(header), 1) + header + b"x" + struct.pack("<HH", 0, 1)
    file = write("a.margent", MAGIC + b"\1" + struct.pack("<II", len(frame), crc32(frame)) + frame + bytes(8))
    with pytest.raises(InputError, match="document 1 is damaged"):
        list(read_documents(file))


def test_a_name_that_no_file_can_have(write):
    with pytest.raises(PipelineError, match=r"a\.def:1"):
        Gazetteer(lists=write("a.def", "x" * 300 + ".lst"))
    with pytest.raises(PipelineError, match=r"a\.jape"):
        Jape(grammar=write("a.jape", "MultiPhase: m Phases: " + "x" * 300))


def test_a_lone_surrogate_as_a_key(write):
    with pytest.raises(InputError, match=r"a\.jsonl:1: not a valid record"):
        list(read_documents(write("a.jsonl", r'{"text":"a","entities":[{"start":0,"end":1,"type":"T","\ud800":1}]}')))
