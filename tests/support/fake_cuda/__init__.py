"""A stand-in for the CUDA toolkit, whose "device" runs each thread in turn on the CPU.

It serves code without PTX, and so tests the worker and the harness where there is no GPU.
"""

import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
NAME = "Fake GPU"

_NVCC = """#!/bin/sh
[ "$1" != --version ] || { echo "Cuda compilation tools, release 1.0, V1.0.0"; exit; }
for word; do
    shift
    case $word in -arch=*) ;; -O3) set -- "$@" -O1 ;; *) set -- "$@" "$word" ;; esac
done
exec g++ -x c++ -fno-strict-aliasing -include "$(dirname "$0")/../include/device_code.h" "$@"
"""


def install(folder):
    """Makes the toolkit in the folder, and returns a PATH that finds it first."""
    for part in ("bin", "include", "lib"):
        (folder / part).mkdir()
    for header in HERE.glob("*.h"):
        shutil.copy(header, folder / "include")
    (folder / "bin" / "nvcc").write_text(_NVCC)
    (folder / "bin" / "nvcc").chmod(0o755)
    includes = [f"-I{HERE.parents[2] / 'cmd' / part}" for part in ("cuda", "worker")]
    subprocess.run(["gcc", "-O1", *includes, "-c", HERE / "runtime.c"], cwd=folder, check=True)
    subprocess.run(["ar", "rc", "lib/libcudart_static.a", "runtime.o"], cwd=folder, check=True)
    return f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
