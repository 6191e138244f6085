"""Today's build keeps what each release on record promised."""

import functools

import pytest
import stored_jobs
from allowed import API_CHANGES
from compare import breaks
from http_api import describe_api, load
from interfaces import INTERFACES, read
from stores import COPIES
from tree import BUILD, RELEASES, output, version

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@functools.cache
def today(interface):
    return INTERFACES[interface]()


def test_this_version_is_on_record():
    assert version() in [release.name for release in RELEASES], "run scripts/record-release"


@each_release
@pytest.mark.parametrize("kind", COPIES)
def test_its_store_gives_the_same_answers_and_its_unfinished_jobs_run(release, kind):
    answers = stored_jobs.ask(release / COPIES[kind], read(release, f"{kind}-jobs"))
    assert breaks(read(release, f"{kind}-answers"), answers) == []


@each_release
def test_its_api_is_still_served(release):
    then = describe_api(load((release / "openapi.yaml").read_text()))
    assert breaks(then, describe_api(load(output("warpmilld", "--openapi")))) == API_CHANGES.get(release.name, [])


@each_release
@pytest.mark.parametrize("interface", INTERFACES)
def test_its_interface_is_still_there(release, interface):
    if interface == "warpmill-mpi" and not (BUILD / "bin/warpmill-mpi").exists():
        pytest.skip("there is no MPI to build it with")
    assert breaks(read(release, interface), today(interface)) == []
