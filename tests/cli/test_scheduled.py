"""The exit status of --fail-on."""

import pytest
import typer

from bearing_jax.cli.scheduled import exit_if_reached


@pytest.mark.parametrize(
    ("fail_on", "worst"), [("plan", "plan"), ("plan", "act"), ("watch", "retake")]
)
def test_a_priority_that_is_reached_has_its_own_status(fail_on, worst):
    with pytest.raises(typer.Exit) as raised:
        exit_if_reached(fail_on, ["ok", worst])
    assert raised.value.exit_code == 3


@pytest.mark.parametrize(("fail_on", "worst"), [(None, "act"), ("act", "plan"), ("watch", "ok")])
def test_a_lesser_priority_passes(fail_on, worst):
    assert exit_if_reached(fail_on, ["ok", worst]) is None
