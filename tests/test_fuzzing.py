import random

import pytest

from tests.fuzzing import PARSERS, fuzz


@pytest.mark.parametrize("parser", PARSERS)
def test_only_ontokins_errors_escape(parser):
    assert PARSERS[parser](random.Random(0), lambda data, draw: data)
    assert {fuzz(parser, seed) for seed in range(300)} == {True, False}
