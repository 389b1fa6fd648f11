"""Proves a header for `bench gen --prove`, as a user's file that includes it would be proved."""

import shlex
import tempfile
from dataclasses import replace
from pathlib import Path

import click

from fieldbench.catalog.subjects import Subject
from fieldbench.cli import terminal
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.prove.verdict import SCOPE
from fieldbench.runs.plan import make_plan
from fieldbench.runs.run import run_plan

# A curve's header is bound to the harness by its points, so its field needs a binding of its own.
_FIELD_OF_CURVE = """
#include <fieldbench.h>
const size_t bench_element_size = sizeof(P_fe);
void bench_decode(void *r, const uint8_t *bytes) { P_from_bytes(r, bytes); }
void bench_encode(uint8_t *bytes, const void *a) { P_to_bytes(bytes, a); }
void bench_add(void *r, const void *a, const void *b) { P_add(r, a, b); }
void bench_sub(void *r, const void *a, const void *b) { P_sub(r, a, b); }
void bench_mul(void *r, const void *a, const void *b) { P_mul(r, a, b); }
void bench_sqr(void *r, const void *a) { P_sqr(r, a); }
const char bench_labels[] = "aliasing=yes";
"""


def field_source(header: str, prefix: str) -> str:
    return header + _FIELD_OF_CURVE.replace("P_", f"{prefix}_")


def is_proved(source: str, flags: tuple[str, ...], subject: Subject, options: Options) -> bool:
    """Returns whether all four operations are proved, and says so on standard error."""
    if subject.field.family not in ("prime", "binary"):
        raise InputError("--prove serves only prime and binary fields.")
    with tempfile.TemporaryDirectory() as folder, terminal.observing() as observer:
        (file := Path(folder, "header.c")).write_text(source)
        options = replace(
            options,
            field=(subject.field.name,),
            op=SCOPE,
            impl=("user",),
            with_=(str(file),),
            cflags=shlex.join(flags),
            prove=True,
        )
        plan = make_plan(options, check_only=True)
        rows = [row for rows in run_plan(plan, observer) for row in rows]
    if failed := [row for row in rows if row.proof != "proved"]:
        for row in failed:
            why = row.proof_reason or row.reason
            click.echo(f"{row.op} is {row.proof or row.status}: {why}", err=True)
        click.echo("The header is not written, since it is not proved.", err=True)
        return False
    click.echo(
        f"{', '.join(SCOPE)} are proved {rows[0].proof_reason}, as compiled here by "
        f"{rows[0].compiler}. The header's other functions are out of scope.",
        err=True,
    )
    return True
