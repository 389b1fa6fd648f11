"""Every name that a release gave its users is still there.

Each JSON file here holds what `names` returned at that release, and never changes. Running this
module prints the file for a new release.
"""

import inspect
import json
import re
from functools import cache
from pathlib import Path

import pytest

import fieldbench
import fieldgen
from fieldbench import cli, paths, report, stats
from fieldbench.catalog import config, manifest
from fieldbench.catalog.labels import Labels
from fieldbench.catalog.ops import METRICS, MODES, OPS
from fieldbench.catalog.papers import Papers
from fieldbench.catalog.platforms import Platform
from fieldbench.catalog.subjects import Subject
from fieldbench.options import Options
from fieldbench.store import row
from fieldbench.toolchain.compiler import Machine
from fieldbench.toolchain.generator import question
from fieldbench.toolchain.implementations import load_adapters
from fieldgen import spec

RELEASES = {
    path.stem: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*.json")
}
MACHINE = Machine("x86_64", 64, ("adx", "avx2", "bmi2", "pclmulqdq"), portable=False)
FIELDS = ("p256", "m31", "b233", "oef-m31-6")
CURVES = ("P-256", "secp256k1", "K-233", "B-233", "Curve25519", "g2-128", "g3-192")
FUNCTIONS = (
    *(fieldbench.run, fieldbench.check, fieldbench.load, report.render),
    *(stats.estimate, stats.ratio, fieldgen.generate, fieldgen.presets, fieldgen.source),
)


def command_names():
    for name in cli.SUBCOMMANDS:
        flags = [p.opts + p.secondary_opts for p in cli.bench.get_command(None, name).params]
        yield f"bench {name}", [flag for own in flags for flag in own if flag.startswith("-")]
    statuses = ("EXIT_FINDING", "EXIT_INPUT", "EXIT_INTERRUPTED")
    yield "exit statuses", [f"{name}={getattr(cli, name)}" for name in statuses]
    yield "formats", report.FORMATS
    yield "operations, modes and metrics", [*OPS, *MODES, *METRICS]


def python_names():
    yield "fieldbench", fieldbench.__all__
    yield "keywords", Options.__dataclass_fields__
    for function in FUNCTIONS:
        parameters = enumerate(inspect.signature(function).parameters.values())
        named = [(place, p) for place, p in parameters if p.kind is not p.VAR_KEYWORD]
        yield (
            f"{function.__name__}()",
            [p.name if p.kind is p.KEYWORD_ONLY else f"{place}:{p.name}" for place, p in named],
        )


def file_names():
    yield "columns", row.Row.__dataclass_fields__
    yield "statuses", row.STATUSES
    yield "labels", Labels.__struct_fields__
    yield "manifest keys", manifest._Manifest.__struct_fields__ + manifest.Find.__struct_fields__
    for schema in (config.FieldEntry, config.CurveEntry, config.JacobianEntry, config.Suite):
        yield f"keys of {schema.__name__}", schema.__struct_fields__
    yield "keys of Platform", Platform.__struct_fields__
    header = (paths.WORKER / "fieldbench.h").read_text()
    yield "fieldbench.h", re.findall(r"\b(?:bench|BENCH)_\w*[^\W_]\b", header)


def catalog_names():
    catalog = config.Catalog()
    papers = Papers(catalog)
    for kind in ("fields", "curves", "platforms", "suites"):
        yield kind, getattr(catalog, kind).spellings
    yield "tables and claims", [*papers.tables.spellings, *papers.claims.spellings]
    yield "adapters", [f"{a.library}/{name}" for a in load_adapters(()) for name in a.variants]
    subjects = [Subject(catalog.field(name)) for name in FIELDS]
    subjects += [Subject(curve.field, curve) for curve in map(catalog.curve, CURVES)]
    for subject in subjects:
        request = spec.request_of(question(subject, MACHINE, None))
        yield f"presets for {subject.name}", [preset.name for preset in fieldgen.presets(request)]
        yield f"handshake for {subject.name}", subject.description()


@cache
def names():
    groups = [*command_names(), *python_names(), *file_names(), *catalog_names()]
    return {kind: " ".join(sorted(set(own))) for kind, own in groups}


@pytest.mark.parametrize("release", RELEASES)
def test_no_released_name_is_gone(release):
    gone = {
        kind: missing
        for kind, old in RELEASES[release].items()
        if (missing := set(old.split()) - set(names().get(kind, "").split()))
    }
    assert gone == {}


if __name__ == "__main__":
    print(json.dumps(names(), indent=1))
