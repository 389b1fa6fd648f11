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
from fieldbench.starters import languages


@click.command("new")
@click.argument("target", metavar="FILE.c|FOLDER")
@click.option("--field", metavar="NAME", help="A name, a prime or a polynomial.  [default: p256]")
@click.option("--curve", metavar="NAME", help="Start from point arithmetic on this curve.")
@click.option(
    "--language",
    type=click.Choice(("c", "go", "rust"), case_sensitive=False),
    default="c",
    show_default=True,
    help="Go and Rust need a folder.",
)
@shared.config
def command(
    target: str, field: str | None, curve: str | None, language: str, config: str | None
) -> None:
    """Write a working file or adapter folder to start from."""
    catalog = Catalog(Path(config) if config else None)
    subject = one_subject(catalog, field or (None if curve else "p256"), curve)
    path = Path(target)
    is_file = bool(path.suffix) and not target.endswith("/") and not path.is_dir()
    links = []
    if language != "c":
        if is_file:
            raise InputError(
                f"{target}: an adapter in {language.title()} is a folder. End it in /."
            )
        files = languages.folder_files(path, subject, language)
        links.append(languages.worker_link(path, language))
    elif path.suffix in (".c", *CXX_ENDINGS):
        files = starters.source_files(path, subject)
    elif is_file:
        raise InputError(
            f"{target}: end a file's name in .c or .cpp, or a folder's in /. For Go or Rust, name "
            "a folder and add --language."
        )
    else:
        files = starters.folder_files(path, subject)
    for file in [*files, *(link for link, _ in links)]:
        if file.exists() or file.is_symlink():
            raise InputError(f"{file} exists already, and is left as it is. Choose another name.")
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        ensure_writable(file)
    for file, text in files.items():
        write_atomically(file, text)
    for link, package in links:
        link.symlink_to(package)
    own = ["--config", config] if config else []
    run = shlex.join(["bench", *own, subject.option, subject.argument, "--with", target])
    click.echo(f"wrote {', '.join(map(str, files))}. Try it:\n  {run}", err=True)
