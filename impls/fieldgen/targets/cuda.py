"""Prints a module as CUDA: device functions, and kernels over arrays."""

from dataclasses import replace

from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.function import Function
from fieldgen.ir.module import Module
from fieldgen.targets.code import Code

# Inlined everywhere, these and the longer formulas would outgrow the instruction cache.
_CALLED = ("inv", "sqrt", "affine_mul", "base_mul")
_MOST_INLINED_PRODUCTS = 2
# This has one caller, a loop whose state then stays in registers.
_ALWAYS_INLINED = ("ladder_step",)


class CudaCode(Code):
    INLINE = "static __device__ inline"
    TABLE = "static __device__ const"
    ON_DEVICE = True
    HEADER, WRAPPERS = "cuda/header.h.j2", "cuda/bench.cu.j2"

    def __init__(self, module: Module, prefix: str) -> None:
        """Device code has no counting build."""
        super().__init__(replace(module, labels=replace(module.labels, counts=False)), prefix)

    def qualifiers(self, function: Function) -> str:
        is_long = function.name in _CALLED
        if isinstance(function.body, FormulaProgram) and function.name not in _ALWAYS_INLINED:
            counts = function.body.counts
            is_long = counts.mul + counts.sqr > _MOST_INLINED_PRODUCTS
        return f"static __device__ {'__noinline__' if is_long else '__forceinline__'}"
