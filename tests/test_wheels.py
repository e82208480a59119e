"""Every laptop that we name gets the locked versions, from wheels alone, on every Python that we allow."""

import tomllib
from itertools import product
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename

LOCK, PROJECT = (
    tomllib.loads((Path(__file__).parent.parent / name).read_text(encoding="utf-8"))
    for name in ("uv.lock", "pyproject.toml")
)
PYTHONS = [(3, minor) for minor in range(8, 30) if f"3.{minor}.0" in SpecifierSet(LOCK["requires-python"])]
OLDEST_MACOS, OLDEST_GLIBC = (13, 0), 28  # the latter is that of Debian 10, Ubuntu 20.04 and RHEL 8
LAPTOPS = {
    "Windows x64": ("win32", "Windows", "AMD64", ["win_amd64"]),
    **{
        f"macOS {cpu}": ("darwin", "Darwin", cpu, [*tags.mac_platforms(OLDEST_MACOS, cpu)])
        for cpu in ("arm64", "x86_64")
    },
    **{
        f"Linux {cpu}": (
            "linux",
            "Linux",
            cpu,
            [f"manylinux2014_{cpu}", *(f"manylinux_2_{n}_{cpu}" for n in range(5, OLDEST_GLIBC + 1))],
        )
        for cpu in ("x86_64", "aarch64")
    },
}


def needed(environment):
    waiting, found = [{"name": "referee"}], {}
    while waiting:
        wanted = waiting.pop()
        if "marker" not in wanted or Marker(wanted["marker"]).evaluate(environment):
            (package,) = (
                one
                for one in LOCK["package"]
                if all(one[key] == wanted.get(key, one[key]) for key in ("name", "version"))
            )
            waiting += [] if package["name"] in found else package.get("dependencies", [])
            waiting += [one for extra in wanted.get("extra", []) for one in package["optional-dependencies"][extra]]
            found[package["name"]] = package
    return [package for name, package in found.items() if name != "referee"]


def environment_of(laptop, python):
    (platform, system, cpu, _), version = LAPTOPS[laptop], "{}.{}".format(*python)
    return {
        "sys_platform": platform, "platform_system": system, "platform_machine": cpu,
        "os_name": "nt" if platform == "win32" else "posix",
        "python_version": version, "python_full_version": f"{version}.0",
    }  # fmt: skip


@pytest.mark.parametrize(("laptop", "python"), [*product(LAPTOPS, PYTHONS)], ids=str)
def test_an_install_without_the_lock_gets_the_locked_versions(laptop, python):
    environment, declared = environment_of(laptop, python), map(Requirement, PROJECT["project"]["dependencies"])
    pins = {f"{one.name}{one.specifier}" for one in declared if not one.marker or one.marker.evaluate(environment)}
    assert pins == {f"{package['name']}=={package['version']}" for package in needed(environment)}


@pytest.mark.parametrize(("laptop", "python"), [*product(LAPTOPS, PYTHONS)], ids=str)
def test_no_compiler_is_needed(laptop, python):
    packages, platforms = needed(environment_of(laptop, python)), LAPTOPS[laptop][-1]
    abi = "cp{}{}".format(*python)
    taken = {*tags.cpython_tags(python, [abi], platforms), *tags.compatible_tags(python, abi, platforms)}

    def has_wheel(package):
        return any(parse_wheel_filename(wheel["url"].split("/")[-1])[3] & taken for wheel in package.get("wheels", []))

    assert len(packages) > 20
    assert [f"{package['name']} {package['version']}" for package in packages if not has_wheel(package)] == []
