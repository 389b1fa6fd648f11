"""A config of the first release may have taken names that came to mean something later."""

import pytest

import fieldbench
from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject

TOY = 'field = "quadratic"\na = 2\nb = 3\ngx = 3\ngy = 6\norder = 5\ncofactor = 20\n'
CONFIG = "[fields.quadratic]\nmodulus = 97\n[fields.bn254-fp2]\nmodulus = 101\n" + "".join(
    f"[curves.{name}]\n{TOY}" for name in ("edwards", "Ed25519", "binary")
)
BUNDLED = Catalog()

pytestmark = pytest.mark.filterwarnings("ignore:.*hides the bundled")


@pytest.fixture
def config(tmp_path):
    (tmp_path / "own.toml").write_text(CONFIG)
    return tmp_path / "own.toml"


def curve(catalog, name):
    return Subject(catalog.curve(name).field, catalog.curve(name))


def field(catalog, name):
    return Subject(catalog.field(name))


@pytest.mark.parametrize(
    ("subject", "word", "meant"),
    [
        (field, "quadratic", "fourq-fp2"),
        (field, "bn254-fp2", "bn254-fp2"),
        (curve, "edwards", "Ed448"),
        (curve, "Ed25519", "Ed25519"),
    ],
)
def test_each_manifest_keeps_its_meaning(config, subject, word, meant):
    catalog = Catalog(config)
    own, ours = subject(catalog, word), subject(BUNDLED, meant)
    assert [catalog.takes_in(word, each, bundled=False) for each in (own, ours)] == [True, False]
    assert [catalog.takes_in(word, each, bundled=True) for each in (own, ours)] == [False, True]


def test_a_form_of_the_first_release_stays_a_form(config):
    catalog = Catalog(config)
    assert catalog.takes_in("binary", curve(catalog, "B-163"), bundled=False)
    assert not catalog.takes_in("binary", curve(catalog, "binary"), bundled=False)


def test_a_library_is_not_given_the_users_curve_of_its_name(config):
    frame = fieldbench.check(curve="Ed25519", config=config, impl="libsodium/ed25519", op="padd")
    assert list(frame.status) == ["unsupported"]
    assert frame.reason.item().startswith("serves only")
