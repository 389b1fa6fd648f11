"""The version and the command in a header's first comment."""

import os
import subprocess
from importlib.metadata import version

from hypothesis import given, settings
from hypothesis import strategies as st

from fieldgen.shipping.provenance import quoted
from fieldgen_support.shipped import build
from support import bench


def read_by_the_shell(line):
    output = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {line}"])
    return os.fsdecode(output).split("\0")[:-1]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text("*/?\\'\"$` \n\r\u202eéx", max_size=8), min_size=1, max_size=4))
def test_any_text_stays_text_for_the_shell_and_for_c(words):
    line = quoted(words)
    assert read_by_the_shell(line) == words
    assert line.isprintable() and not line.endswith("\\")
    assert not any(pair in line for pair in ("*/", "/*", "??"))


def test_the_recorded_command_makes_the_same_header(tmp_path):
    config = tmp_path / "a*" / "*b ??" / "\n#error $(x).toml"
    config.parent.mkdir(parents=True)
    config.write_text("format = 1\n")
    options = ["--field", "2^61 - 1", "--target", "portable32", "--config", config]
    text = bench("gen", *options).stdout
    recorded = text.partition(f"Version {version('fieldbench')} makes it again with\n *")[2]
    program, *arguments = read_by_the_shell(recorded.partition("\n")[0])
    assert program == "bench" and bench(*arguments).stdout == text
    build(tmp_path, text, '#include "ec.h"\nint main(void) { return 0; }', "gcc -std=c11")
