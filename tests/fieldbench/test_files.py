import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from fieldbench import files
from fieldbench.errors import InputError
from fieldbench.files import ensure_writable, read_table, read_text, write_atomically

HEADERS = [("field", "op", "a"), ("curve", "k")]
RECORDS = [{"field": "p192", "op": "mul", "a": "ff"}, {"field": "b163", "op": "sqr", "a": ""}]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "input.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("text", ["™", "2^127-1± ", '™= "²', "coding: latin2\né"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_short_text_is_not_taken_for_another_encoding(saved, encoding, text):
    assert read_text(saved(text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be"])
def test_a_big_endian_mark_is_followed(saved, encoding):
    assert read_text(saved("\ufeffµs".encode(encoding))) == "µs"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_in_each_encoding(saved, encoding):
    assert read_text(saved("café µs\r\nb\rc\n".encode(encoding))) == "café µs\nb\nc\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x7fELF\x02\x01\x00\x00", "binary"),
        (b"PK\x03\x04 and so on", "Save it as CSV"),
        ("text".encode("utf-16")[:-1], "cut short"),
        ("数据".encode("utf-16")[:-1], "cut short"),
        ("café".encode("utf-8-sig")[:-1], "cut short"),
        (b"a\x81b", "unknown encoding"),
        (b"x" * 2000, "over the limit"),
    ],
)
def test_what_is_not_text_is_refused(saved, monkeypatch, content, cause):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match=cause):
        read_text(saved(content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_an_empty_file_may_have_a_mark(saved, encoding):
    assert read_text(saved(b"")) == read_text(saved("\ufeff".encode(encoding))) == ""


def test_the_bundled_files_are_read_without_the_slow_import_of_a_decoder():
    code = """if True:
        import sys
        from fieldbench.options import Options
        from fieldbench.runs.plan import make_plan
        make_plan(Options.of(field="p192", op="mul"), check_only=True)
        sys.exit("bs4" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_file_and_a_folder_are_named_as_such(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_text(tmp_path / "nothing")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "field,op,a\np192,mul,ff\nb163,sqr,",
        "\ufeffsep=;\r\nfield;op;a\r\np192;mul;ff\r\nb163;sqr;\r\n",
        "field\top\ta\np192\tmul\tff\nb163\tsqr\t\n",
        ' A , OP, "Field"\n ff , mul, "p192"\n,sqr,b163\n',
        'My 5" title, with a comma\n\n# a comment\nfield,op,a\np192,mul,ff\nb163,sqr,\n',
        "field,op,a\n\np192,mul,ff\n,,\n# remark\n# remark,,\nb163,sqr,\n  \n",
        "field,op,a,,\np192,mul,ff,,\nb163,sqr,\n",
        "```csv\nfield,op,a\np192,\xa0mul,ff\nb163,sqr,\n```\n",
        ",field,op,a\n0,p192,mul,ff\n1,b163,sqr,\n",
        "field,op,a,\np192,mul,ff,0\nb163,sqr,,1\n",
        "field,op,a\np192,mul,ff\n\ufefffield,op,a\nb163,sqr,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text):
    table = read_table(saved(text), HEADERS)
    assert table.header == HEADERS[0]
    assert [record for _, record in table.records] == RECORDS


def test_a_table_tells_its_header_columns_delimiter_and_lines(saved):
    table = read_table(saved('title\nk;Why;curve\n\n1;"two\nlines";P-192\n2;a,b;P-256\n'), HEADERS)
    assert (table.header, table.delimiter) == (("curve", "k"), ";")
    assert table.columns == ("k", "why", "curve")
    assert [(line, record["why"]) for line, record in table.records] == [
        (4, "two\nlines"),
        (6, "a,b"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n \n", "is empty"),
        ("name,age\nx,1\n", "no header line with the columns field,op,a or curve,k"),
        ("\nfield,op,b\n", "Line 2 lacks a"),
        ("field,op,a\np192,mul,ff\np192,mu", "line 3: 2 of the header's 3 cells"),
        ("field,op,a\n\np192,mul,f,f\n", "line 3: 4 cells"),
        ("field,op,a,\np192,mul,ff,\np192,mul,f,f\n", "line 3: 4 cells"),
        ('field,op,a\np192,mul,"ff\np192,mul,ff\n', "line 2: unexpected end"),
        ("field,op,a,A\n", "two columns are named 'a'"),
        pytest.param("x" * 200_000, "no header line", id="long-line"),
        pytest.param("curve,k\nP," + "1" * 200_000, "line 2: field larger", id="long-cell"),
    ],
)
def test_a_broken_table_is_refused_by_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text), HEADERS)


def test_trying_a_path_leaves_nothing_behind(tmp_path):
    old = tmp_path / "old.csv"
    old.write_text("kept")
    ensure_writable(old)
    ensure_writable(tmp_path / "new.csv")
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "kept"


@pytest.mark.parametrize("attempt", [ensure_writable, lambda path: write_atomically(path, "x")])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/run.csv", "there is no folder"),
        ("", "is a folder"),
        ("file/run.csv", "cannot write"),
        ("loop", "cannot write"),
        pytest.param("x" * 300, "cannot write", id="long-name"),
    ],
)
def test_an_unwritable_path_is_bad_input(tmp_path, attempt, name, cause):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=cause):
        attempt(tmp_path / name)


def test_writing_keeps_a_link_and_the_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomically(link, "µs\n")
    assert link.is_symlink()
    assert target.read_bytes() == "µs\n".encode()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_an_interrupted_write_keeps_the_old_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path = tmp_path / "run.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_standard_output_is_added_to_and_never_replaced(capfd):
    os.write(1, b"before ")
    ensure_writable(Path("/dev/stdout"))
    write_atomically(Path("/dev/stdout"), "after")
    assert capfd.readouterr().out == "before after"


def test_a_named_pipe_stays_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, "through")
        assert reader.read() == b"through"
    assert pipe.is_fifo()


def test_json_is_named_as_such(tmp_path):
    (tmp_path / "run.json").write_text('[\n  {"a": 1}\n]')
    with pytest.raises(InputError, match="is JSON"):
        read_table(tmp_path / "run.json", [("a",)])
