"""constraints.txt pins all that the project's environment is made from."""

from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support import ROOT


def listed(*paths):
    lines = [line for path in paths for line in path.read_text().splitlines()]
    return [Requirement(line) for line in lines if line and not line.startswith("#")]


def pins_for(**machine):
    pins = listed(ROOT / "constraints.txt")
    held = [pin for pin in pins if not pin.marker or pin.marker.evaluate(machine)]
    return {pin.name: str(pin.specifier).removeprefix("==") for pin in held}


@pytest.mark.parametrize("release", ["3.10.12", "3.11.7", "3.14.0"])
def test_each_requirement_has_a_pin_that_meets_it(release):
    pins = pins_for(python_full_version=release)
    for wanted in listed(*ROOT.glob("requirements-*.txt")):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"{wanted}: run `make lock`"


def test_what_the_pinned_packages_need_is_pinned_too():
    pins = pins_for()
    installed = [each for each in metadata.distributions() if canonicalize_name(each.name) in pins]
    needs = [Requirement(need) for each in installed for need in each.requires or ()]
    needs = [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    assert len(needs) > 50
    assert {canonicalize_name(need.name) for need in needs} - pins.keys() == set()
