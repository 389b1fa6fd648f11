"""Writes the working implementations that `bench new` gives a user to start from."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

import fieldgen
from fieldbench.catalog.fields import Field
from fieldbench.catalog.manifest import MANIFEST
from fieldbench.catalog.subjects import Subject
from fieldbench.errors import InputError
from fieldbench.toolchain.compiler import Machine
from fieldbench.toolchain.generator import question
from fieldgen import spec

TEMPLATES = Environment(
    loader=PackageLoader(__name__, "."),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ANYWHERE = Machine("any", 32, (), portable=True)


def identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text).strip("_-")[:60] or "mine"


def source_files(source: Path, subject: Subject) -> dict[Path, str]:
    """Returns the text of each file of a starter.

    A curve's points and a quadratic extension sit on our generated field, in a header beside them.
    """
    if subject.kind == "quadratic":
        base = Field("p", "prime", subject.field.modulus)
        return _over_our_field(source, "quadratic", subject, base)
    if subject.curve is None:
        return {source: TEMPLATES.get_template(f"{subject.field.family}.c.j2").render()}
    if subject.curve.form == "hyperelliptic":
        raise InputError(
            "there is no starter for a Jacobian. "
            f"`bench gen --curve {subject.name} --impl tuned-var` writes our code to begin with."
        )
    template = subject.curve.form if subject.curve.form in ("edwards", "kummer") else "curve"
    return _over_our_field(source, template, subject, subject.field)


def _over_our_field(source: Path, template: str, subject: Subject, field: Field) -> dict[Path, str]:
    header = source.with_name(f"{identifier(source.stem)}_field.h")
    request = spec.request_of(question(Subject(field), _ANYWHERE, None))
    text = TEMPLATES.get_template(f"{template}.c.j2").render(
        header=header.name,
        family=field.family,
        form=subject.curve and subject.curve.form,
        modulus=subject.description()["modulus"],
        non_residue=subject.description().get("non_residue"),
    )
    return {source: text, header: fieldgen.generate(request, "tuned-var", "gf").header()}


def folder_files(folder: Path, subject: Subject) -> dict[Path, str]:
    library = identifier(folder.resolve().name)
    source = folder / f"{library}.c"
    manifest = TEMPLATES.get_template("adapter.toml.j2").render(
        library=library, source=source.name, subject=subject
    )
    return {folder / MANIFEST: manifest, **source_files(source, subject)}
