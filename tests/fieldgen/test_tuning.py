"""bench gen --tune: the contests, how one is decided, and the command."""

import re

import pytest

import fieldgen
from fieldbench.errors import InputError
from fieldbench.runs.tuning import decide
from fieldgen import tuning
from fieldgen.tuning import Contest
from fieldgen_support.requests import request_for
from support import bench
from support.invented import plain, timed

CONTEST = Contest("mul", ("mul",), ("tuned", "other", "third"))


def tuned_by(choose, request, variant="tuned"):
    held = []

    def judge(contest):
        held.append(contest)
        return choose(contest.variants)

    return tuning.tune(request, variant, judge), held


def both_modes(variant, latency, throughput, **columns):
    impl = f"fieldgen/{variant}"
    return [timed(impl, latency, **columns), timed(impl, throughput, mode="throughput", **columns)]


@pytest.mark.parametrize(
    ("subject", "topics"),
    [
        ({"field": "m127"}, ["representation", "mul", "sqr"]),
        ({"field": "random-192", "target": "portable64"}, ["mul", "sqr"]),
        ({"field": "b47"}, ["product and reduction", "squaring"]),
        ({"field": "oef-m31-6"}, ["product"]),
        ({"curve": "secp112r1"}, ["window"]),
        ({"curve": "K-163"}, ["product and reduction", "squaring", "window"]),
        ({"curve": "X25519"}, []),
    ],
)
def test_each_round_builds_on_the_last_winner_and_stays_constant_time(subject, topics):
    request = request_for(**subject)
    winner, held = tuned_by(lambda variants: variants[-1], request)
    assert [contest.topic for contest in held] == topics
    lasts = ["tuned", *(contest.variants[-1] for contest in held)]
    assert [*(contest.variants[0] for contest in held), winner] == lasts
    for contest in held:
        codes = [fieldgen.generate(request, variant, "t") for variant in contest.variants]
        assert len({code.text for code in codes}) == len(codes) > 1
        for code in codes:
            assert (
                "constant_time=yes" in code.source().text and not code.module.labels.variable_time
            )


def test_a_form_that_is_named_is_not_tuned():
    given = "tuned+mul=fold-aligned-load1"
    winner, held = tuned_by(lambda variants: variants[-1], request_for("m127"), given)
    assert [contest.topic for contest in held] == ["sqr"]
    assert winner.startswith(f"{given}+sqr=")


def test_the_winner_is_fastest_over_both_modes():
    rows = both_modes("tuned", 10, 10) + both_modes("other", 5, 18) + both_modes("third", 8, 8)
    outcome = decide(CONTEST, rows)
    assert (outcome.winner, outcome.noisy, outcome.failed) == ("third", False, False)
    assert outcome.gain == pytest.approx(1.25)


def test_a_tie_keeps_what_there_is():
    outcome = decide(CONTEST, both_modes("tuned", 10, 10) + both_modes("other", 9.95, 9.95))
    assert (outcome.winner, outcome.gain) == ("tuned", 1)


def test_a_wrong_candidate_cannot_win_and_is_a_finding():
    wrong = [timed("fieldgen/other", 1), plain("fieldgen/other", op="sqr", status="wrong")]
    outcome = decide(CONTEST, both_modes("tuned", 10, 10, status="noisy") + wrong)
    assert (outcome.winner, outcome.noisy, outcome.failed) == ("tuned", True, True)


def test_nothing_is_kept_if_the_starting_point_has_no_time():
    rows = [plain("fieldgen/tuned", status="crashed", reason="SIGILL"), *both_modes("other", 1, 1)]
    with pytest.raises(InputError, match="SIGILL"):
        decide(CONTEST, rows)


def test_the_command_writes_the_winner_and_says_how_to_get_it_again(tmp_path):
    subject = ("gen", "--field", "goldilocks", "--target", "native-portable")
    done = bench(*subject, "--tune", "--out", "g.h", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert re.search(r"^mul: \d+ candidates on mul: ", done.stderr, re.MULTILINE)
    winner = re.search(r"^kept: --impl (\S+)$", done.stderr, re.MULTILINE)[1]
    assert bench(*subject, "--impl", winner).stdout == (tmp_path / "g.h").read_text()
