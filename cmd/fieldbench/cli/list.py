"""Defines `bench list`."""

from collections.abc import Callable, Iterator
from pathlib import Path

import click

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.names import look_up, shorten
from fieldbench.catalog.ops import OPS
from fieldbench.catalog.papers import CLAIMS, Papers
from fieldbench.catalog.selection import given_curve
from fieldbench.catalog.subjects import Subject
from fieldbench.cli import shared
from fieldbench.cli.terminal import print_table
from fieldbench.options import Options
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.implementations import Registry, load_adapters

Lines = Iterator[tuple[str, ...]]  # the first is the header

# A generator's presets depend on the subject; between them, these bring out all.
_SAMPLE_FIELDS = ("p224", "m31", "b233", "oef-m31-6")
_SAMPLE_CURVES = ("P-256", "K-233", "Curve25519", "Ed25519")


def _fields(catalog: Catalog, _: Options) -> Lines:
    yield "name", "bits", "modulus", "description"
    for entry in catalog.fields.entries:
        field, given = catalog.field(entry.name), entry.value
        modulus = shorten(str(given.modulus), 27)
        aliases = f"; also {', '.join(given.aliases)}" if given.aliases else ""
        yield field.name, str(field.oracle.bits), modulus, given.description + aliases
    yield "bN", "N", "lowest weight", "GF(2^N), for N from 2 to 1024"
    yield "random-N", "N", "", "A fixed random prime, for N up to 2048"


def _curves(catalog: Catalog, _: Options) -> Lines:
    yield "name", "form", "field", "aliases", "description"
    for entry in catalog.curves.entries:
        curve, given = catalog.curve(entry.name), entry.value
        field = shorten(curve.field.name, 24)
        yield curve.name, curve.form, field, ", ".join(given.aliases), given.description


def _ops(*_: object) -> Lines:
    yield "name", "on", "modes", "description"
    for op in OPS.values():
        yield op.name, "curves" if op.on_curve else "fields", ", ".join(op.modes), op.description


def _impls(catalog: Catalog, options: Options) -> Lines:
    yield "name", "runs", "for", "description"
    fields, curves = options.field, options.curve
    chosen = bool(fields or curves)
    subjects = [Subject(catalog.field(name)) for name in (fields if chosen else _SAMPLE_FIELDS)]
    found = (given_curve(text, catalog) for text in (curves if chosen else _SAMPLE_CURVES))
    subjects += [Subject(curve.field, curve) for curve in found]
    toolchain = Toolchain(catalog.platform("native"))
    registry = Registry(load_adapters(options.with_), catalog, toolchain)
    for adapter in registry.adapters:
        kinds: dict[tuple[str, str, str], dict[str, None]] = {}
        for subject in subjects:
            kind = f"{subject.curve.form} curves" if subject.curve else subject.field.family
            for impl in registry.listed(adapter, subject):
                recipe = impl.recipe
                if chosen and not registry.serves(impl, subject):
                    continue
                runs = (
                    "not found" if not impl.install else "default" if recipe.default else "if asked"
                )
                key = (impl.name, runs, recipe.description or adapter.description)
                kinds.setdefault(key, {}).update(dict.fromkeys(recipe.served or [kind]))
        for (name, runs, description), served_kinds in kinds.items():
            yield name, runs, ", ".join(served_kinds), description


def _platforms(catalog: Catalog, _: Options) -> Lines:
    yield "name", "compiler", "description"
    for entry in catalog.platforms.entries:
        yield (
            entry.name,
            " ".join([*(entry.value.cc[:1] or ["(for the board)"]), *entry.value.cflags]),
            entry.value.description or (entry.value.host and f"On {entry.value.host}"),
        )


def _suites(catalog: Catalog, _: Options) -> Lines:
    yield "name", "description"
    for entry in catalog.suites.entries:
        yield (
            entry.name,
            entry.value.description or ", ".join(entry.value.fields + entry.value.curves),
        )


def _tables(catalog: Catalog, _: Options) -> Lines:
    yield "name", "title"
    yield from ((entry.name, entry.value.title) for entry in Papers(catalog).tables.entries)
    yield CLAIMS, "The verdicts of `bench claims`"


def _claims(catalog: Catalog, _: Options) -> Lines:
    yield "name", "statement"
    yield from ((entry.name, entry.value.statement) for entry in Papers(catalog).claims.entries)


_TOPICS: dict[str, Callable[[Catalog, Options], Lines]] = {
    "fields": _fields,
    "curves": _curves,
    "ops": _ops,
    "impls": _impls,
    "platforms": _platforms,
    "suites": _suites,
    "tables": _tables,
    "claims": _claims,
}


@click.command("list")
@click.argument("topic", metavar="|".join(_TOPICS))
@click.option("--field", multiple=True, metavar="NAME,...", help="Only the impls for this field.")
@click.option("--curve", multiple=True, metavar="NAME,...", help="Only the impls for this curve.")
@shared.with_
@shared.config
def command(topic: str, **given: tuple[str, ...] | Path | None) -> None:
    """Show the names that the options take."""
    lines = look_up("topic", topic, _TOPICS, f"The topics are {', '.join(_TOPICS)}.")
    options = Options.of(**given)
    header, *rest = lines(Catalog(options.config), options)
    print_table(header, rest)
