"""Defines `bench new`."""

import shlex
from pathlib import Path

import click

from fieldbench import starters
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.manifest import CXX_ENDINGS
from fieldbench.catalog.selection import one_subject
from fieldbench.cli import shared
from fieldbench.errors import InputError
from fieldbench.files import ensure_writable, write_atomically


@click.command("new")
@click.argument("target", metavar="FILE.c|FOLDER")
@click.option("--field", metavar="NAME", help="A name, a prime or a polynomial.  [default: p256]")
@click.option("--curve", metavar="NAME", help="Start from point arithmetic on this curve.")
@shared.config
def command(target: str, field: str | None, curve: str | None, config: str | None) -> None:
    """Write a working file or adapter folder to start from."""
    catalog = Catalog(Path(config) if config else None)
    subject = one_subject(catalog, field or (None if curve else "p256"), curve)
    path = Path(target)
    if path.suffix in (".c", *CXX_ENDINGS):
        files = starters.source_files(path, subject)
    elif path.suffix and not target.endswith("/") and not path.is_dir():
        raise InputError(f"{target}: end a file's name in .c or .cpp, or a folder's in /.")
    else:
        files = starters.folder_files(path, subject)
    for file in files:
        if file.exists() or file.is_symlink():
            raise InputError(f"{file} exists already, and is left as it is. Choose another name.")
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        ensure_writable(file)
    for file, text in files.items():
        write_atomically(file, text)
    run = shlex.join(["bench", subject.option, subject.name, "--with", target])
    click.echo(f"wrote {' and '.join(map(str, files))}. Try it:\n  {run}", err=True)
