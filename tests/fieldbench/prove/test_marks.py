"""A table's footnote claims no proof that its rows lack."""

from fieldbench.report.remarks import Footnotes
from fieldbench.store.row import Row


def footnote(*proved):
    fixed = {"machine": "m", "platform": "native", "mode": "latency", "status": "ok"}
    rows = [
        Row(
            field=field,
            op=op,
            impl="a/b",
            library="a",
            proof="proved" * (f"{field} {op}" in proved),
            **fixed,
        )
        for field in ("p192", "p256")
        for op in ("mul", "sqr")
    ]
    footnotes = Footnotes(rows)
    footnotes.for_proofs(rows)
    return [note.text for note in footnotes.notes()]


def test_it_names_just_the_proved_cells():
    text = "proved from its machine code"
    assert footnote() == []
    assert footnote("p192 mul", "p192 sqr", "p256 mul", "p256 sqr") == [text]
    assert footnote("p192 mul", "p256 mul") == [f"mul: {text}"]
    assert footnote("p192 mul", "p256 sqr") == [f"p192 mul; p256 sqr: {text}"]
