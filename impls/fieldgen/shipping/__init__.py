"""Writes the header of `bench gen`: the timed code, and what an application needs around it."""

from collections.abc import Sequence

from fieldgen.shipping import dispatch, extras, provenance
from fieldgen.spec import Request
from fieldgen.targets.code import Code

__all__ = ["dispatch", "header"]


def header(code: Code, request: Request, version: str, command: Sequence[str]) -> str:
    """Returns the code's header, with the version and the command that make it again."""
    if not request.machine.is_gpu:
        code = code.followed_by(extras.parts(request, code.module))
    return code.header(f"Version {version} makes it again with", f"  {provenance.quoted(command)}")
