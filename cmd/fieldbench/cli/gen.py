"""Defines `bench gen`."""

import re
from importlib.metadata import version
from pathlib import Path

import click

import fieldgen
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.names import shorten, unknown
from fieldbench.catalog.selection import one_subject
from fieldbench.catalog.subjects import Subject
from fieldbench.cli import EXIT_FINDING, shared
from fieldbench.errors import InputError
from fieldbench.files import ensure_writable, write_atomically
from fieldbench.options import Options
from fieldbench.toolchain.compiler import Machine, Toolchain
from fieldbench.toolchain.cuda_build import CUDA_MACHINE
from fieldbench.toolchain.generator import question
from fieldgen import shipping, spec
from fieldgen.explain import explain
from fieldgen.targets.code import Code

# What Broadwell, Zen and their successors all have.
_X86_64 = ("adx", "avx", "avx2", "bmi1", "bmi2", "pclmulqdq", "sse2", "sse4_1", "ssse3")
_DISPATCH = "x86-64-dispatch"
TARGETS = {
    "x86-64-adx": Machine("x86_64", 64, _X86_64, portable=False),
    _DISPATCH: Machine("x86_64", 64, _X86_64, portable=False),  # that of its fastest tier
    "portable64": Machine("any", 64, (), portable=True),
    "portable32": Machine("any", 32, (), portable=True),
}
_PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
_LONGEST_DEFAULT_PREFIX = 24


def _machine(catalog: Catalog, target: str) -> Machine:
    if target.lower() in TARGETS:
        return TARGETS[target.lower()]
    try:
        platform = catalog.platform(target)
    except InputError:
        advice = f"Give {', '.join(TARGETS)}, or a name from `bench list platforms`."
        raise unknown("target", target, [*TARGETS, "native"], advice) from None
    return CUDA_MACHINE if platform.device else Toolchain(platform).machine


def _prefix(given: str | None, subject: Subject) -> str:
    if given is None:
        name = subject.name.lower().replace("-", "" if subject.curve else "_")
        usable = _PREFIX.fullmatch(name) and len(name) <= _LONGEST_DEFAULT_PREFIX
        return name if usable else "gf"
    prefix = given.removesuffix("_")
    if not _PREFIX.fullmatch(prefix):
        raise InputError(
            f"the prefix {shorten(given)!r} cannot start a C name. "
            "Use a letter, then letters, digits and single underscores."
        )
    return prefix


def _variant(impl: str) -> str:
    library, slash, variant = impl.lower().rpartition("/")
    if slash and library != "fieldgen":
        raise InputError(f"only fieldgen's code is generated, not {impl}. Try --impl tuned.")
    return "tuned" if variant == "fieldgen" else variant


def _generate(
    request: spec.Request, variant: str, prefix: str, subject: Subject, dispatches: bool = False
) -> Code:
    try:
        generate = shipping.dispatch.generate if dispatches else fieldgen.generate
        return generate(request, variant, prefix)
    except spec.UnknownVariantError as error:
        raise InputError(str(error)) from None
    except spec.UnsupportedError as error:
        raise InputError(f"{variant} cannot serve {shorten(subject.name)}: {error}.") from None


def _is_proved(
    code: Code, subject: Subject, catalog: Catalog, target: str, config: str | None
) -> bool:
    from fieldbench.cli import proved_header  # slow to import

    if target.lower() == _DISPATCH:
        raise InputError(f"--prove takes one instruction set, not {target}. Try x86-64-adx.")
    platform = "native" if target.lower() in TARGETS else target
    if not catalog.platform(platform).is_this_cpu:
        raise InputError(f"--prove reads x86-64 code on this CPU, and {target} does not run on it.")
    source, options = code.source(), Options.of(platform=platform, config=config)
    text = proved_header.field_source(code.header(), code.prefix) if subject.curve else source.text
    return proved_header.is_proved(text, source.cflags + source.link, subject, options)


def _command(**options: str | None) -> list[str]:
    given = ((f"--{name}", value) for name, value in options.items() if value is not None)
    return ["bench", "gen", *(word for pair in given for word in pair)]


@click.command("gen")
@click.option("--field", metavar="NAME", help="A name, a prime or a polynomial.")
@click.option("--curve", metavar="NAME", help="A curve; the header has its field too.")
@click.option(
    "--impl",
    default="tuned",
    show_default=True,
    metavar="VARIANT",
    help="A preset, or algorithms joined by +, as in comba+barrett.",
)
@click.option("--prefix", metavar="NAME", help="Starts every C name.  [default: from the field]")
@click.option(
    "--target",
    default="native",
    show_default=True,
    metavar="NAME",
    help=f"{', '.join(TARGETS)}, or a platform, such as cuda.",
)
@shared.out("FILE", "Write the header here.  [default: standard output]")
@click.option("--explain", "explaining", is_flag=True, help="Print the word operations instead.")
@click.option("--tune", is_flag=True, help="Time the candidates on this machine; keep the fastest.")
@click.option("--prove", is_flag=True, help="First prove add, sub, mul and sqr, as compiled here.")
@shared.config
def command(
    field: str | None,
    curve: str | None,
    impl: str,
    prefix: str | None,
    target: str,
    out: Path | None,
    explaining: bool,
    tune: bool,
    prove: bool,
    config: str | None,
) -> int:
    """Write our code for a field or curve as one C header.

    With both --explain and --out, the header goes to the file and the counts are printed.
    """
    catalog = Catalog(Path(config) if config else None)
    subject, variant = one_subject(catalog, field, curve), _variant(impl)
    request = spec.request_of(question(subject, _machine(catalog, target), variant))
    if out:
        ensure_writable(out)
    prefix = _prefix(prefix, subject)
    dispatches = target.lower() == _DISPATCH
    code, failed = _generate(request, variant, prefix, subject, dispatches), False
    if tune:
        from fieldbench.cli import tuning  # slow to import

        if "tuned-lanes" in variant.split("+"):
            raise InputError("--tune has no candidates for tuned-lanes. Leave one of them out.")
        if target.lower() in TARGETS or not catalog.platform(target).is_this_cpu:
            raise InputError(
                f"--tune times code on this CPU, and {target} is no platform that runs on it. "
                "Leave out --target, or give one such as native-portable."
            )
        options = Options.of(field=field, curve=curve, platform=target, config=config)
        variant, failed = tuning.carry_out(request, variant, options)
        code = _generate(request, variant, prefix, subject)
    if prove and not _is_proved(code, subject, catalog, target, config):
        return EXIT_FINDING
    again = _command(
        field=field, curve=curve, impl=variant, prefix=prefix, target=target, config=config
    )
    header = shipping.header(code, request, version("fieldbench"), again)
    if code.module.caveat:
        click.echo(f"warning: {code.module.caveat}", err=True)
    if out:
        write_atomically(out, header)
    if explaining:
        fastest = _generate(request, variant, prefix, subject) if dispatches else code
        click.echo(explain(fastest), nl=False)
    elif not out:
        click.echo(header, nl=False)
    return int(failed)
