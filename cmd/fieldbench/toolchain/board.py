"""A board is a machine that is reached over ssh. Its workers are built here and run there."""

import re
import shutil
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from weakref import WeakValueDictionary

from msgspec.structs import replace

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.platforms import Platform
from fieldbench.errors import InputError
from fieldbench.toolchain import cache, host, process
from fieldbench.toolchain.compiler import BuildError, UnavailableError
from fieldbench.toolchain.ssh import Connection, LostConnectionError

_BUNDLED_PLATFORMS = ("aarch64", "i686")  # whose tools serve a board of that architecture
_TRIPLETS = {"armv7l": "arm-linux-gnueabihf", "armv8l": "arm-linux-gnueabihf"}
_TRIPLETS |= {"ppc64le": "powerpc64le-linux-gnu"}
_LIBRARY = re.compile(r"^\t(?:(\S+) => )?(/.+) \(0x[0-9a-f]+\)$", re.MULTILINE)  # as ldd prints it
_LOADER = re.compile(r"ld(64|-linux.*|-musl.*)?\.so\.\d+")

_reaching = threading.Lock()
_reached: "WeakValueDictionary[tuple[str, str], Board]" = WeakValueDictionary()


@dataclass
class Reply:
    """A reply is filled in when it arrives."""

    numbers: list[int] | None = None
    payload: bytes = b""


class Board:
    """Sends commands to the board's steward. Those that are posted together share a round trip.

    `flush` and `wait` may raise LostConnectionError.
    """

    def __init__(self, destination: str, folder: str) -> None:
        self.destination, self._folder = destination, folder
        self._connection = Connection(destination)
        self.architecture = host.architecture(self._connection.architecture)
        self.worker_numbers = count(1)
        self._cores: host.Cores | None = None
        self._kept: set[str] = set()
        self._commands: list[bytes] = []  # not yet sent
        self._awaited: deque[Reply] = deque()
        self._sending, self._receiving, self._copying = (threading.Lock() for _ in range(3))

    @property
    def loss(self) -> str:
        """Returns why rows are missing, if the connection is lost."""
        cause = self._connection.lost
        return cause and f"the connection to {self.destination} was lost ({cause})"

    def placement(self, platform: Platform, steward: Callable[[], Path]) -> host.Placement:
        """Returns the platform's cores. The first call builds and starts the steward.

        Raises InputError if it cannot.
        """
        where = f"the platform {platform.name}"
        with self._copying:
            try:
                self._cores = self._cores or self._start(steward())
            except BuildError as error:
                raise InputError(
                    f"the compiler of {where} cannot build a static program for Linux: {error}. "
                    f"{platform.advice}\n{error.output}".strip()
                ) from None
            except LostConnectionError as error:
                raise InputError(
                    f"nothing of {where} starts on {self.destination}: {error}. `cc` must make "
                    f"code for its {self.architecture}, and `folder` must be able to hold programs."
                ) from None
        return self._cores.placement(platform.core, f"on {self.destination}, core =")

    def _start(self, steward: Path) -> host.Cores:
        self._connection.start(steward, self._folder)
        return host.Cores.reported(self.wait(self.post("describe"))[1].decode(errors="replace"))

    def post(self, words: str, payload: bytes = b"") -> Reply:
        """Queues a command, which leaves with the next `flush` or `wait`."""
        with self._sending:
            self._commands.append(b"%b %d\n%b" % (words.encode(), len(payload), payload))
            self._awaited.append(reply := Reply())
        return reply

    def flush(self) -> None:
        with self._sending:
            commands, self._commands = self._commands, []
            if commands:
                self._connection.send(b"".join(commands))

    def wait(self, reply: Reply) -> tuple[list[int], bytes]:
        """Returns the reply's numbers and bytes."""
        if reply.numbers is None:
            self.flush()
        with self._receiving:
            while reply.numbers is None:
                self._hand_out(self._connection.receive())
        return reply.numbers, reply.payload

    def _hand_out(self, frame: bytes) -> None:
        at = 0
        while at < len(frame):
            start = frame.index(b"\n", at) + 1
            *numbers, size = map(int, frame[at:start].split())
            reply, at = self._awaited.popleft(), start + size
            reply.payload, reply.numbers = frame[start:at], numbers

    def copy(self, program: Path) -> tuple[str, ...]:
        """Returns the command that runs the program there, after copying what the board lacks.

        A program that is linked dynamically takes its libraries and its loader along, so that the
        board's own have no part in a row. Every path is named for its content. Raises
        UnavailableError if the connection is lost, or a library cannot go along.
        """
        files = {"worker": program, **_shared_libraries(program)}
        folders = {name: f"kept-{_content(file)}" for name, file in files.items()}
        try:
            with self._copying:
                self._keep({f"{folders[name]} {name}": file for name, file in files.items()})
        except LostConnectionError:
            raise UnavailableError(self.loss) from None
        worker = f"{folders.pop('worker')}/worker"
        if not (loader := folders.pop("loader", "")):
            return (worker,)
        search = ("--inhibit-rpath", "", "--library-path", ":".join(folders.values()))
        return f"{loader}/loader", *search, worker

    def _keep(self, files: dict[str, Path]) -> None:
        """Copies each file to its folder and name, unless it is there."""
        asked = {
            place: self.post(f"has {place} {file.stat().st_size}")
            for place, file in files.items()
            if place not in self._kept
        }
        for place, reply in asked.items():
            if self.wait(reply)[0] != [1]:
                self.post(f"put {place}", files[place].read_bytes())
            self._kept.add(place)


def _shared_libraries(program: Path) -> dict[str, Path]:
    """Returns the libraries by the names that the program asks for, and its `loader`."""
    libraries = {}
    listing = process.run(["ldd", program], env={"LD_PRELOAD": ""}).stdout
    for name, path in _LIBRARY.findall(listing):
        if name and "/" not in name:
            libraries[name] = Path(path)
        elif _LOADER.fullmatch(Path(path).name):
            libraries["loader"] = Path(path)
        else:  # The loader would look for it under this machine's path, and nowhere else.
            raise UnavailableError(
                f"{Path(path).name} has no SONAME, so a board could not find its copy. "
                f"Link it with -Wl,-soname,{Path(path).name}"
            )
    return libraries


def _content(file: Path) -> str:
    key = cache.digest(cache.stamps([file]))
    return cache.remembered("digests", key, str, lambda: cache.file_digest(file))


def reach(platform: Platform) -> Board:
    """Returns the platform's board. Platforms on one board share a connection while it lasts."""
    with _reaching:
        board = _reached.get(key := (platform.host, platform.folder))
        if board is None or board.loss:
            try:
                board = _reached[key] = Board(*key)
            except LostConnectionError as error:
                advice = "Install it: sudo apt install openssh-client"
                if shutil.which("ssh"):
                    advice = f"`ssh {platform.host} true` must work without asking anything."
                raise InputError(
                    f"cannot reach {platform.host} for the platform {platform.name}: {error}. "
                    + advice
                ) from None
        return board


def with_compilers(platform: Platform, architecture: str) -> Platform:
    """Returns the platform, with Debian's compilers for the architecture if it names none."""
    if platform.cc:
        return platform
    if architecture == host.architecture():
        usual = Catalog().platform("native")
    elif architecture in _BUNDLED_PLATFORMS:
        usual = Catalog().platform(architecture)
    else:
        triplet = _TRIPLETS.get(architecture, f"{architecture}-linux-gnu")
        usual = Platform(
            cc=(f"{triplet}-gcc",),
            cxx=(f"{triplet}-g++",),
            libraries=("fieldgen",),
            install=f"sudo apt install gcc-{triplet.replace('_', '-')}",
        )
    return replace(
        platform,
        cc=usual.cc,
        cxx=platform.cxx or usual.cxx,
        cflags=usual.cflags if platform.cflags == Platform(cc=usual.cc).cflags else platform.cflags,
        sysroot=platform.sysroot or usual.sysroot,
        libraries=usual.libraries if platform.libraries is None else platform.libraries,
        install=platform.install or usual.install,
    )
