"""Generates Kummer surfaces of genus 2; docs/kummer.md describes the variants and the API."""

from dataclasses import replace

from fieldgen import spec, variants
from fieldgen.fields.field import Field
from fieldgen.groups.builder import fuser_for
from fieldgen.groups.kummer.assemble import assemble
from fieldgen.groups.variant import GroupVariant, parse
from fieldgen.ir.module import Module
from fieldgen.protocol import Preset

__all__ = ["GRAMMAR", "build", "choose", "presets"]

GRAMMAR = variants.KUMMER


def presets(request: spec.Request) -> list[Preset]:
    listed = [
        Preset("tuned", "Our best constant-time code", default=True),
        Preset("ladder", "The ladder, as calls of the field"),
    ]
    if isinstance(request.field, spec.PrimeField):
        listed.append(Preset("tuned+fused", "The ladder in assembly, without vectors"))
    else:
        listed.append(Preset("ladder+lazy", "The ladder, with one reduction for a sum of products"))
    return listed


def choose(request: spec.Request, variant: str) -> GroupVariant:
    chosen = parse(variant, GRAMMAR)
    if not chosen.base and not chosen.names_an_algorithm:
        chosen = replace(chosen, base="tuned")
    options = chosen.options | ({"lazy"} if chosen.base else set())
    return replace(chosen, method="ladder", options=options)


def build(request: spec.Request, variant: GroupVariant, field: Field) -> Module:
    needs = "the tuned field of a prime of up to 9 words"
    fuser = fuser_for(variant, field, request.machine, 1, needs)
    return assemble(request, variant, field, fuser)
