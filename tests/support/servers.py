"""Starts a real sshd and a real one-node Slurm, within scripts/isolated.sh.

Their keys and configuration lie in the given folder. The clients are scripts in its `bin`.
"""

import os
import secrets
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

PORT = 2222
SLURM_CLIENTS = ("sbatch", "squeue", "scancel", "scontrol", "sinfo")
_MUNGE_FILES = ("socket", "key-file", "pid-file", "seed-file")


def unpacked(pattern):
    """Returns the file that scripts/servers.sh has unpacked, if there is one."""
    return min(Path(os.environ["SERVERS"]).glob(pattern), default=None)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {seconds} s"
        time.sleep(0.05)
    return found


def processes(part):
    """Returns the live processes, all of this namespace, whose command holds the text."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if part in (folder / "cmdline").read_text(errors="replace").replace("\0", " "):
                found.append(int(folder.name))
    return found


def _wrapper(folder, name, program, *arguments, **variables):
    """Returns a script that runs an unpacked program with the unpacked libraries."""
    libraries = unpacked("usr/lib/*-linux-*")
    variables["LD_LIBRARY_PATH"] = f"{libraries}:{libraries}/slurm-wlm"
    words = ["env", *(f"{key}={value}" for key, value in variables.items()), program, *arguments]
    script = folder / "bin" / name
    script.parent.mkdir(exist_ok=True)
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
    script.chmod(0o755)
    return script


@contextmanager
def _running(script, *arguments):
    with script.with_suffix(".log").open("w") as log:
        server = subprocess.Popen([script, *arguments], stdout=log, stderr=log)
    try:
        yield
    finally:
        server.terminate()
        server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def sshd(folder):
    """Yields the environment in which `ssh` knows these names, all for this one server.

    `board` is direct, and `far` is 20 ms of round-trip time away. The key of `stranger` is not
    known, that of `changed` is another, and `keyless` has nothing but a password to offer.
    """
    keygen = _wrapper(folder, "ssh-keygen", unpacked("usr/bin/ssh-keygen"))
    for key in ("host", "user"):
        subprocess.run([keygen, "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    known = [("own", "host.pub"), ("changed", "user.pub")]
    (folder / "known").write_text("".join(f"{n} {(folder / k).read_text()}" for n, k in known))
    helpers = {"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"}  # from 9.8 on
    paths = {key: unpacked(f"usr/lib/openssh/{name}") for key, name in helpers.items()}
    (folder / "sshd_config").write_text(
        f"""
ListenAddress 127.0.0.1:{PORT}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication yes
"""
        + "".join(f"{key} {path}\n" for key, path in paths.items() if path)
    )
    relay = shlex.join([sys.executable, str(Path(__file__).with_name("relay.py"))])
    (folder / "ssh_config").write_text(f"""
Host far
    ProxyCommand {relay} {PORT} 10
Host stranger
    HostKeyAlias stranger
Host changed
    HostKeyAlias changed
Host keyless
    PubkeyAuthentication no
Host *
    HostName 127.0.0.1
    Port {PORT}
    HostKeyAlias own
    IdentityFile {folder}/user
    IdentityAgent none
    UserKnownHostsFile {folder}/known
    GlobalKnownHostsFile none
    UpdateHostKeys no
""")
    _wrapper(folder, "ssh", unpacked("usr/bin/ssh"), "-F", folder / "ssh_config")
    server = _wrapper(folder, "sshd", unpacked("usr/sbin/sshd"))
    with _running(server, "-D", "-e", "-f", folder / "sshd_config"):
        wait_for(lambda: _listens(PORT), 10)
        yield {"PATH": f"{folder}/bin:{os.environ['PATH']}"}


@contextmanager
def slurm(folder):
    """Yields the environment of a cluster whose partitions `one` and `two` share this node.

    A job in the partition `urgent` pre-empts theirs.
    """
    (key := folder / "munge.key").write_bytes(secrets.token_bytes(128))
    key.chmod(0o600)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    (config := folder / "slurm.conf").write_text(f"""
ClusterName=own
SlurmctldHost={socket.gethostname().partition(".")[0]}(127.0.0.1)
SlurmUser=tester
SlurmdUser=tester
AuthInfo=socket={folder}/munge.socket
PluginDir={unpacked("usr/lib/*/slurm-wlm")}
PlugStackConfig={folder}/plugstack.conf
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
ReturnToService=2
KillWait=2
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=one Nodes=node Default=YES
PartitionName=two Nodes=node
PartitionName=urgent Nodes=node PriorityTier=10
""")
    (folder / "cgroup.conf").write_text("CgroupPlugin=disabled\n" * _can_do_without_cgroups())

    def renamed(name):
        """Debian's daemons end in -wlm, but each knows what it is only by its usual name."""
        (folder / name).symlink_to(unpacked(f"usr/*bin/{name}*"))
        return folder / name

    def wrapped(name):
        return _wrapper(folder, name, renamed(name), SLURM_CONF=config)

    clients = {name: wrapped(name) for name in SLURM_CLIENTS}
    files = (f"--{kind}={folder}/munge.{kind.removesuffix('-file')}" for kind in _MUNGE_FILES)
    with ExitStack() as servers:
        servers.enter_context(_running(wrapped("munged"), "--foreground", "--force", *files))
        wait_for((folder / "munge.socket").exists, 10)
        servers.enter_context(_running(wrapped("slurmctld"), "-D", "-i"))
        wait_for(lambda: _listens(6817), 20)
        stepd = renamed("slurmstepd")
        servers.enter_context(_running(wrapped("slurmd"), "-D", "-N", "node", "-d", stepd))
        state = [clients["sinfo"], "--noheader", "--format=%T"]
        wait_for(lambda: subprocess.check_output(state, text=True).strip() == "idle", 30)
        yield {"PATH": f"{folder}/bin:{os.environ['PATH']}"}


def _can_do_without_cgroups():
    """Returns whether Slurm knows the setting. An older one needs none."""
    library = unpacked("usr/lib/*/slurm-wlm/libslurmfull.so").read_bytes()
    return b"\0EnableControllers\0" in library
