"""The speed page and the README's headline."""

import re
import runpy

import pytest

from fieldbench import store
from fieldbench.catalog.config import Catalog
from fieldbench.store import Row
from fieldbench.store.row import FINDINGS
from support import ROOT
from support.peers import ADAPTERS

pages = runpy.run_path(str(ROOT / "scripts" / "speed_pages.py"))


@pytest.fixture(scope="module")
def rows():
    if not pages["SAVED"].parent.is_dir():
        pytest.skip("results/ is absent")
    return store.to_rows(store.load(pages["SAVED"]))


def test_the_pages_follow_from_the_saved_run(rows):
    parts = pages["Run"](rows).parts()
    texts = [page.read_text(encoding="utf-8") for page in pages["PAGES"]]
    assert sorted(re.findall(r"<!-- speed: (.+?) -->", "".join(texts))) == sorted(parts)
    assert [pages["filled"](text, parts) for text in texts] == texts, "run `make tables`"


def test_the_saved_run_has_the_whole_suite_and_no_fault_of_ours(rows):
    suite = Catalog().suites.get("speed").value
    timed = {row.curve or row.field for row in rows if row.impl == "fieldgen/tuned" and row.ns}
    assert timed == {*suite.fields, *suite.curves}
    assert [row for row in rows if row.status in FINDINGS and row.library == "fieldgen"] == []


def test_the_saved_run_has_every_peer_that_its_cpu_can_run(rows):
    assert set(ADAPTERS) - {row.library for row in rows if row.ns} <= {"crypto-mb"}
    assert [row for row in rows if row.status in ("unavailable", "timeout")] == []


def invented(impl, ns, status="ok", **others):
    cell = {"machine": "m", "platform": "native", "field": "p256", "op": "mul"}
    library = impl.partition("/")[0]
    return Row(
        **cell, mode="throughput", impl=impl, library=library, ns=ns, status=status, **others
    )


@pytest.mark.parametrize(
    ("peers", "shown"),
    [
        ([invented("slow/a", 30), invented("fast/a", 12)], "1.20 fast"),
        ([invented("slow/a", 30), invented("wide/a", 2, lanes=8)], "3.00 slow"),
        ([invented("slow/a", 30), invented("fieldgen/tuned-var", 2)], "3.00 slow"),
        ([invented("fast/a", 8)], "**0.80** fast"),
        ([invented("fast/a", 9.9999)], "**0.999** fast"),
        ([invented("fast/a", 12, "noisy")], "1.20† fast"),
        ([invented("slow/a", 30), invented("bad/a", 1, "wrong")], "3.00 slow"),
    ],
)
def test_a_ratio_is_to_the_fastest_peer_of_our_kind(peers, shown):
    (field,) = pages["Run"]([invented("fieldgen/tuned", 10), *peers]).fields
    assert str(field.lead("mul")) == shown
