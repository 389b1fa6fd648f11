"""Finding and preparing the libraries that users bring. None of them is needed here."""

import pytest

import fieldbench
from fieldbench.errors import InputError
from fieldbench.toolchain import discovery
from support import peers
from support.peers import ADAPTERS

LAYOUTS = [
    ("relic", ["include/relic/relic.h", "include/relic/relic_conf.h", "lib/librelic_s.a"]),
    ("relic", ["include/relic/relic.h", "include/relic/relic_conf.h", "lib/librelic.so"]),
    ("miracl", ["miracl.h", "mirdef.h", "miracl.a"]),
    ("miracl", ["include/miracl.h", "include/mirdef.h", "lib/libmiracl.a"]),
    ("s2n-bignum", ["s2n-bignum.h", "libs2nbignum.a"]),
    ("s2n-bignum", ["include/s2n-bignum.h", "lib/libs2nbignum.a"]),
    ("mcl", ["include/mcl/g1_def.hpp", "include/cybozu/inttype.hpp", "lib/libmcl.a"]),
    ("ntl", ["include/NTL/ZZ_p.h", "lib/libntl.a"]),
    ("lib25519", ["include/lib25519.h", "lib/lib25519.so"]),
    ("crypto-mb", ["include/aggregator/crypto_mb/x25519.h", "lib/libcrypto_mb.a"]),
    ("crypto-mb", ["include/crypto_mb/x25519.h", "lib/libcrypto_mb.a"]),
    ("xs233", ["xs233.h", "gf233.h", "xsk233.o", "xsb233.o"]),
]


def lay_out(prefix, files):
    for name in files:
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).touch()
    return prefix


@pytest.mark.parametrize(("library", "files"), LAYOUTS)
def test_each_documented_layout_is_found(library, files, tmp_path, monkeypatch):
    prefixes = [lay_out(tmp_path / name, files) for name in ("one", "two")]
    monkeypatch.setenv(discovery.variable(library), ":".join(map(str, prefixes)))
    found = [(install.tag, install.link[0]) for install in peers.installs(library)]
    assert found == [(prefix.name, str(prefix / files[-1])) for prefix in prefixes]


@pytest.mark.parametrize("library", ["flint", "ntl", "relic"])
def test_gmp_comes_from_its_variable_or_else_from_beside_the_library(
    library, tmp_path, monkeypatch
):
    find, gmp = ADAPTERS[library].find, ["include/gmp.h", "lib/libgmp.a"]
    archive = f"lib/lib{find.libraries[0].partition('|')[0]}.a"
    own = lay_out(tmp_path / "own", [*(f"include/{h}" for h in find.headers), archive, *gmp])
    monkeypatch.setenv(discovery.variable(library), str(own))
    monkeypatch.delenv("FIELDBENCH_GMP", raising=False)
    assert peers.installs(library)[0].link == (str(own / archive), str(own / gmp[1]))

    named = lay_out(tmp_path / "named", gmp)
    monkeypatch.setenv("FIELDBENCH_GMP", str(named))
    [install] = peers.installs(library)
    assert install.link == (str(own / archive), str(named / gmp[1]))
    assert f"-I{named / 'include'}" in install.cflags


def test_a_library_without_its_gmp_is_not_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "STANDARD_PREFIXES", ())
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(tmp_path))
    monkeypatch.delenv("PKG_CONFIG_PATH", raising=False)
    monkeypatch.delenv("FIELDBENCH_GMP", raising=False)
    monkeypatch.setenv("FIELDBENCH_RELIC", str(lay_out(tmp_path, LAYOUTS[0][1])))
    with pytest.warns(UserWarning, match="relic needs gmp.*libgmp-dev"):
        assert peers.installs("relic") == []


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ('[find]\ndepends = ["gpm"]', "find.depends.*gpm"),
        ('[variants.fast]\nfield_variant = "fats"', "field_variant.*fats"),
    ],
)
def test_a_manifest_that_names_nothing_known_is_refused(key, message, tmp_path):
    manifest = f'format = 1\nlibrary = "mine"\nlink = ["-lm"]\n{key}\n'
    (tmp_path / "adapter.toml").write_text(manifest)
    with pytest.raises(InputError, match=message):
        fieldbench.check("p192", "mul", with_=tmp_path, impl="mine")


def test_miracl_without_its_mirdef_is_not_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "STANDARD_PREFIXES", ())
    monkeypatch.setenv("FIELDBENCH_MIRACL", str(lay_out(tmp_path, ["miracl.h", "miracl.a"])))
    with pytest.warns(UserWarning, match="mirdef.h"):
        assert peers.installs("miracl") == []


@pytest.mark.parametrize("library", ["relic", "miracl", "s2n-bignum", "mcl"])
def test_an_absent_library_names_its_variable(library, monkeypatch):
    monkeypatch.setattr(discovery, "STANDARD_PREFIXES", ())
    monkeypatch.delenv(discovery.variable(library), raising=False)
    rows = fieldbench.check("p256", "mul", impl=library)
    assert set(rows.status) == {"unavailable"}
    assert rows.reason.str.contains(discovery.variable(library)).all()


def test_mcl_sizes_are_read_from_its_symbols(tmp_path):
    archive = tmp_path / "a folder" / "libmcl.a"
    archive.parent.mkdir()
    archive.write_bytes(b"\xff\0_ZN3mcl3FpTILi1ELm256EE3op_E\0_ZN3mcl3FpTILi0ELm576EE3op_E\0" * 2)
    assert peers.run_build("mcl", tmp_path, LIBRARIES=str(archive)).returncode == 0
    header = (tmp_path / "mcl_sizes.h").read_text()
    assert header == "#define MCL_FP_BIT 576\n#define MCL_FR_BIT 256\n"


def test_an_mcl_without_those_symbols_is_refused(tmp_path):
    done = peers.run_build("mcl", tmp_path, LIBRARIES=str(lay_out(tmp_path, ["old.a"]) / "old.a"))
    assert done.returncode == 1
    assert "needs mcl 3" in done.stderr
