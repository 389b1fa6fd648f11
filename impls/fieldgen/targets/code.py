"""Prints a module as a C header, and as a source file for the harness."""

import copy
import json
import textwrap
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from typing import Self

from fieldgen import targets
from fieldgen.algebra.digits import split
from fieldgen.ir.formula.program import FormulaProgram
from fieldgen.ir.function import Function, FusedProgram, Part, Template, VectorBody
from fieldgen.ir.lane.program import LaneProgram
from fieldgen.ir.module import Labels, Module
from fieldgen.ir.types import Type
from fieldgen.ir.word.program import WordProgram
from fieldgen.protocol import Source
from fieldgen.targets import formula, wiping
from fieldgen.targets.render import braces, render

_STANDARD_TYPES = {"byte": "uint8_t", "flag": "int", "count": "size_t", "uint32": "uint32_t"}
_COMMENT_WIDTH = 96


class Code:
    """This prints a module, starting every name with the prefix. A dialect of C is a subclass.

    Besides its own values a template sees the prefix P, that of its scope G, the word size W, the
    types fe and wide, the first four constants below, and the methods `element` and `initializer`.
    It starts each of its own functions with `head(name)`, quotes a `summary(name)`, and places a
    function that is a program with `define(name)`. `public_macro(P, name)` starts a `#define`
    that a dispatching header is to pass on.
    """

    INLINE = "static inline"  # qualifies a function
    TABLE = "static const"  # qualifies a table outside any function
    ON_DEVICE = False  # whether the code runs on a GPU, which has little of the C library
    HAS_AVX2 = "defined(__AVX2__)"  # tells the preprocessor whether AVX2 may be used
    HEADER, WRAPPERS = "header.h.j2", "bench.c.j2"

    def __init__(self, module: Module, prefix: str) -> None:
        self.module = module
        self.prefix = prefix
        self._printed: set[str] = set()
        self._macros: dict[str, None] = {}

    @property
    def summary(self) -> list[str]:
        lines = [line.replace("{P}", self.prefix) for line in self.module.summary]
        return lines + textwrap.wrap(self.module.caveat, _COMMENT_WIDTH)

    def followed_by(self, parts: Iterable[Part]) -> Self:
        """Returns the code with more parts at its end."""
        longer = copy.copy(self)
        longer.module = replace(self.module, parts=(*self.module.parts, *parts))
        vars(longer).pop("text", None)
        return longer

    def header(self, *origin: str) -> str:
        """Returns the header, whose first comment ends with the lines that tell of its `origin`.

        Its guard depends on the text, so two under one prefix clash.
        """
        build = self.module.build
        return render(
            self.HEADER,
            module=self.module,
            P=self.prefix,
            digest=f"{zlib.crc32(self.text.encode()):08X}",
            summary=self.summary,
            origin=origin,
            includes=dict.fromkeys(("stddef.h", "stdint.h", "string.h", *build.includes)),
            flags=dict.fromkeys(build.cflags + build.link),
            text=self.text,
            wipes="WIPES_STACK" in self.public_macros,
        )

    def source(self) -> Source:
        """Returns the header with the functions of fieldbench.h."""
        module, build = self.module, self.module.build
        labels = json.dumps(_listed(module.labels))
        text = self.header() + render(self.WRAPPERS, P=self.prefix, module=module, labels=labels)
        return Source(text, build.cflags, build.link, build.inline, module.field_variant)

    @cached_property
    def text(self) -> str:
        """Returns the inside of the header: each part in order, unless a template placed it."""
        self._printed, self._macros = set(), {}
        texts = []
        wiped = [f for f in self.module.functions.values() if self._wipes(f)]
        for part in self.module.parts:
            if isinstance(part, Template):
                texts.append(self._filled(part))
                texts += (self._wiping_wrapper(f) for f in wiped if f.body is part)
            elif part.body and part.name not in self._printed:
                texts.append(self.define(part))
        return "\n\n".join(filter(None, texts)) + "\n"

    @property
    def public_macros(self) -> list[str]:
        """Returns the names that templates define under the module's prefix by `public_macro`."""
        _ = self.text  # Printing notes them.
        return list(self._macros)

    def _public_macro(self, prefix: str, name: str) -> str:
        if prefix == self.prefix:
            self._macros[name] = None
        return f"#define {prefix}_{name}"

    def qualifiers(self, function: Function) -> str:
        if isinstance(function.body, FusedProgram):
            return "__attribute__((noinline))\nstatic"
        flatten = "__attribute__((flatten))\n"
        if function.gcc_flattens:
            return f"#if defined(__GNUC__) && !defined(__clang__)\n{flatten}#endif\n{self.INLINE}"
        called = "#ifdef __clang__\n__attribute__((noinline))\n#endif\n"
        return flatten * function.flatten + called * function.clang_calls + self.INLINE

    def parameters(self, function: Function) -> str:
        declared = []
        for name, type_ in function.parameters.items():
            const = "const " if name in function.inputs else ""
            spelt = self._type(type_)
            declared.append(
                f"{spelt} {name}" if type_.kind == "scalar" else f"{const}{spelt} *{name}"
            )
        return ", ".join(declared) or "void"

    def signature(self, function: Function, suffix: str = "") -> str:
        name = f"{self.prefix}_{function.name}{suffix}"
        return f"{self._result(function)} {name}({self.parameters(function)})"

    def head(self, function: Function) -> str:
        """Returns what stands before the opening brace of a function's body."""
        self._printed.add(function.name)
        if self._wipes(function):
            signature = self.signature(function, "_unwiped")
            return f"{self.prefix}_IN_FRAME {self.qualifiers(function)} {signature}"
        return f"{self.qualifiers(function)} {self.signature(function)}"

    def _result(self, function: Function) -> str:
        return self._type(function.result) if function.result else "void"

    def _wipes(self, function: Function) -> bool:
        return function.wiped_elements > 0 and not self.ON_DEVICE

    def _element_type(self, function: Function) -> str:
        """Returns the type of the field elements that a function computes on."""
        return f"{self.prefix}_fe"

    def _wiping_wrapper(self, function: Function) -> str:
        values = {
            "function": function,
            "head": f"{self.INLINE} {self.signature(function)}",
            "name": f"{self.prefix}_{function.name}",
            "result": self._result(function),
            "parameters": self.parameters(function),
            "arguments": ", ".join(function.parameters),
            "fe": self._element_type(function),
            "gap": wiping.GAP_BYTES,
        }
        return self._filled(Template("wipe/wrapper", values))

    def define(self, function: Function) -> str:
        """Returns the definition of a function whose body is a program."""
        lines = (line if line[0] == "#" else f"    {line}" for line in self.statements(function))
        return "\n".join([f"/* {function.summary} */", self.head(function), "{", *lines, "}"])

    def statements(self, function: Function) -> list[str]:
        match function.body:
            case WordProgram() as program:
                return self._in_words(function, program)
            case FusedProgram(steps, program):
                return formula.counting(steps) + self._in_words(function, program)
            case FormulaProgram() as steps:
                return formula.statements(steps, self._prefix_of(function), self.element)
            case LaneProgram() as in_lanes:
                from fieldgen.targets import lane

                return lane.statements(function.target, in_lanes)
            case VectorBody(instructions, features):
                from fieldgen.targets.vector import neon, x86  # only binary fields need these

                printer = neon.statements if neon.FEATURE in features else x86.statements
                return printer(instructions, features)
        raise ValueError(f"{function.name} is no program, and its template does not define it")

    def initializer(self, stored: int | list[int]) -> str:
        """Returns the initializer of a number, or of coefficients, that are stored as they are."""
        if isinstance(stored, list):
            return "{{" + ", ".join(map(self.initializer, stored)) + "}}"
        held = self.module.representation
        return braces([split(stored, held.limbs, held.radix_bits)])

    def element(self, element: int) -> str:
        """Returns the initializer of an element, which is given as its bytes spell it."""
        numbers = self.module.representation.numbers(element)
        return self.initializer(numbers if numbers[1:] else numbers[0])

    def _prefix_of(self, part: Function | Template) -> str:
        return f"{self.prefix}_{part.inner}" if part.inner else self.prefix

    def _coefficient(self, number: int) -> str:
        """Returns the initializer of an element of the prime field."""
        held = self.module.representation
        return self.initializer(number * held.factor % held.characteristic)

    def _type(self, type_: Type) -> str:
        return _STANDARD_TYPES.get(type_.name, f"{self.prefix}_{type_.name}")

    def _in_words(self, function: Function, program: WordProgram) -> list[str]:
        """Returns the statements, with a C expression put for each operand of the program."""
        expressions = {"modulus": f"{self.prefix}_modulus"}
        expressions |= {name: self.words_of(function, name) for name in function.parameters}
        bound = copy.copy(program)
        bound.separate = {expressions[name] for name in program.separate}
        bound.ops = [
            replace(op, text=expressions[op.text])
            if op.kind in ("load", "store", "argument")
            else op
            for op in program.ops
        ]
        return targets.statements(function.target, bound, self._prefix_of(function))

    def words_of(self, function: Function, name: str) -> str:
        """Returns the C expression for a parameter's words, or for its value if it is a scalar."""
        kind = function.parameters[name].kind
        if isinstance(function.body, FusedProgram) and function.target == "x86-64":
            return name  # the assembly needs only an address
        if kind == "record":
            return f"(({'const ' * (name in function.inputs)}{self.prefix}_word *){name})"
        return f"{name}->w" if kind == "number" else name

    def _filled(self, template: Template) -> str:
        prefix, functions = self._prefix_of(template), self.module.functions

        def named(name: str) -> Function:
            return functions.get(f"{template.inner or template.scope}_{name}") or functions[name]

        common: Mapping[str, object] = {
            "P": prefix,
            "G": f"{prefix}_{template.scope}" if template.scope else prefix,
            "W": self.module.representation.radix_bits,
            "fe": f"{prefix}_fe",
            "wide": f"{prefix}_wide",
            "INLINE": self.INLINE,
            "TABLE": self.TABLE,
            "ON_DEVICE": self.ON_DEVICE,
            "HAS_AVX2": self.HAS_AVX2,
            "element": self._coefficient if template.inner else self.element,
            "initializer": self.initializer,
            "wipe_margins": lambda: wiping.margins(self.module),
            "head": lambda name: self.head(named(name)),
            "summary": lambda name: named(name).summary,
            "public_macro": self._public_macro,
            "define": lambda name: self.define(named(name)),
        }
        name = f"{template.name}.h.j2" if isinstance(template.name, str) else template.name
        return render(name, **{**common, **template.values}).strip()


def _listed(labels: Labels) -> str:
    """Returns the value of `bench_labels`, which has constant_time and the labels that hold."""
    words = []
    for key, value in asdict(labels).items():
        if isinstance(value, bool):
            words += [f"{key}={'yes' if value else 'no'}"] * (value or key == "constant_time")
        elif value:
            words.append(
                f"{key}={value if isinstance(value, int | str) else ','.join(sorted(value))}"
            )
    return "; ".join(words)
