"""Does one part on a node: `python -m fieldbench.runs.cluster FOLDER TASK`."""

import sys
import time
import warnings
from pathlib import Path

from fieldbench.errors import InputError
from fieldbench.runs.cluster.parts import Outcome
from fieldbench.runs.cluster.spool import Spool
from fieldbench.runs.resuming import BuildInputs
from fieldbench.store.row import PASSED

_SIGNAL_SECONDS = 1


def work(spool: Spool, task: int) -> None:
    (options, parts), outcome = spool.ordered(), Outcome()
    began_ns = time.time_ns()
    with warnings.catch_warnings(record=True) as caught:
        try:
            parts[task].work(options, outcome)
        except InputError as error:
            outcome.refusal = str(error)
    outcome.inputs = BuildInputs.so_far(began_ns)
    outcome.warnings = [str(warning.message) for warning in caught]
    if outcome.refusal or any(row.status not in (*PASSED, "unsupported") for row in outcome.rows):
        # Slurm ends a job one process at a time. If it has killed a worker or a compiler, our turn
        # must come before the code is blamed.
        time.sleep(_SIGNAL_SECONDS)
    spool.deliver(task, outcome)


if __name__ == "__main__":
    work(Spool(Path(sys.argv[1])), int(sys.argv[2]))
