"""Sorts instructions into the classes that `bench inspect` counts."""

import re

from iced_x86 import FlowControl

from fieldbench.machine.instruction import Instruction
from fieldbench.machine.trace import Class
from fieldbench.machine.tracee import SP

_MULTIPLYING = re.compile(r"i?mul|mulx|v?pclmulqdq|v?pm(ul|add)\w+|v?gf2p8mulb")


def classes_of(instruction: Instruction) -> tuple[Class, ...]:
    """Returns the classes that it counts in, of which there may be several or none."""
    name, accesses = instruction.name, instruction.accesses
    belongs = {
        Class.MULTIPLICATIONS: bool(_MULTIPLYING.fullmatch(name)),
        Class.DIVISIONS: name in ("div", "idiv"),
        Class.CARRIES: name in ("adc", "adcx", "adox", "sbb"),
        Class.LOADS: any(access.reads for access in accesses),
        Class.STORES: any(access.writes for access in accesses),
        Class.STACK: any(access.base == SP for access in accesses),
        Class.BRANCHES: instruction.raw.flow_control != FlowControl.NEXT,
        Class.CALLS: name == "call",
    }
    return tuple(kind for kind, counts in belongs.items() if counts)
