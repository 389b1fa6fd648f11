"""The headers of users' curves and surfaces, where formulas have exceptions."""

import subprocess

from fieldbench.catalog.config import Catalog
from fieldbench.catalog.subjects import Subject
from fieldbench.cli.gen import TARGETS
from fieldbench.toolchain.generator import question
from fieldgen import spec
from fieldgen_support.shipped import build, header_for
from support.edwards import OWN_EDWARDS
from support.surfaces import OWN_SURFACES

SELF_TEST = '#include "ec.h"\nint main(void) { return !ec_self_test(); }\n'
# Prints how many points of the curve each of two tests puts in the subgroup.
COUNT_MEMBERS = """#include <stdio.h>
#include "ec.h"
int main(void) {
    int by_header = 0, by_hand = 0;
    for (int i = 0; i < 1 << 16; i++) {
        const uint8_t x = (uint8_t)i, y = (uint8_t)(i >> 8);
        ec_affine p;
        ec_point sum;
        if (!ec_affine_from_bytes(&p, &x, &y))
            continue;
        ec_point_set_infinity(&sum);
        for (int times = 0; times < %d; times++)
            ec_point_add_affine(&sum, &sum, &p);
        by_header += ec_affine_in_subgroup(&p);
        by_hand += ec_point_is_infinity(&sum);
    }
    printf("%%d %%d", by_header, by_hand);
}
"""


def output(folder, curve, program):
    asked = question(Subject(curve.field, curve), TARGETS["portable64"], None)
    text = header_for(spec.request_of(asked))
    return subprocess.check_output([build(folder, text, program)], text=True)


def test_the_self_test_passes_where_a_multiple_has_a_zero(tmp_path):
    assert output(tmp_path, Catalog(OWN_SURFACES).curve("many-zeros"), SELF_TEST) == ""


def test_a_failure_of_an_incomplete_law_is_not_taken_for_the_neutral_point(tmp_path):
    curve = Catalog(OWN_EDWARDS).curve("square-d")
    assert output(tmp_path, curve, COUNT_MEMBERS % curve.order) == f"{curve.order} {curve.order}"
