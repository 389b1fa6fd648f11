"""Makes the generator's requests for the subjects of the catalog."""

from functools import cache

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.selection import one_subject
from fieldbench.cli.gen import TARGETS
from fieldbench.toolchain.compiler import Toolchain
from fieldbench.toolchain.generator import question
from fieldgen import spec


@cache
def request_for(field=None, curve=None, target="x86-64-adx"):
    subject = one_subject(Catalog(None), field, curve)
    machine = TARGETS.get(target) or Toolchain(Catalog(None).platform(target)).machine
    return spec.request_of(question(subject, machine, None))
