import pickle
import warnings

import pytest
from rig import CUT_SHORT

import warpmill


def use_all_of(job):
    job.wait()
    job.array()
    job.save("grid.csv")
    return job.result()


@pytest.mark.parametrize(
    "solve",
    [
        lambda client: client.run("poisson", CUT_SHORT),
        lambda client: client.run("poisson", CUT_SHORT, progress=lambda job: None),
        lambda client: use_all_of(client.submit("poisson", CUT_SHORT)),
        lambda client: client.submit("poisson", CUT_SHORT).picture(),
        lambda client: list(client.map("poisson", [CUT_SHORT, {"source": "charge.npy"}])),
    ],
)
def test_a_warning_is_raised_once_at_the_callers_line(server, client, solve):
    with pytest.warns(warpmill.Warning) as caught:
        solve(client)
    (record,) = caught
    warning = pickle.loads(pickle.dumps(record.message))
    assert (record.filename, warning.code, warning.field) == (__file__, "not_converged", "max_iterations")
    assert str(warning) == warning.detail == server.ask(f"/v1/jobs/{warning.job}")["warnings"][0]["detail"]


def test_warnings_can_be_read_or_made_errors(client):
    with pytest.warns(warpmill.Warning):
        result = client.run("poisson", CUT_SHORT)
    result.save("grid.csv")
    listed = next(client.jobs())
    with warnings.catch_warnings():
        warnings.simplefilter("error", warpmill.Warning)
        assert [each.code for each in result.warnings] == [each.code for each in listed.warnings] == ["not_converged"]
        assert client.run("poisson", source="charge.npy").warnings == []
        for _ in range(2):
            with pytest.raises(warpmill.Warning):
                listed.result()
