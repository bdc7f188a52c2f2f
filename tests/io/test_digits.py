"""The compiled loops for large files give what Arrow gives, or leave the job to it."""

import numpy as np
import pytest

import graphdial as gd
from graphdial.io import arrow, delimited, digits
from graphdial.io.stream import as_lines


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr(delimited, "_ROWS_TO_COMPILE", 0)


def test_floats_are_spelled_in_their_fewest_digits():
    rng, tens, twos = np.random.default_rng(1), 10.0 ** np.arange(-4, 9), 2.0 ** np.arange(-16, 29)
    spread = 10 ** rng.uniform(-5, 9, 50_000)
    edges = [np.nextafter(each, way) for each in (tens, twos) for way in (0, np.inf)]
    rounded = [(1 + spread[:1000]).round(places) for places in range(12)]
    weights = np.concatenate([spread, -spread[:99], tens, twos, *edges, *rounded])
    batch = [*(10 ** rng.uniform(0, 18, (2, len(weights)))).astype(np.int64) - 1, weights]
    lines = bytes(digits.join_lines(batch, ",")).splitlines()
    assert [float(line.split(b",")[2]) for line in lines] == weights.tolist()
    assert lines == as_lines([*map(arrow.from_numpy, batch)], ",").to_pybytes().splitlines()


@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.mtx"])
@pytest.mark.parametrize("weights", [None, [3, -4], [0.1, 2], [1e-9, 2], [2**53 + 1, 1]])
def test_files_are_the_same_either_way(tmp_path, request, name, weights):
    graph = gd.Graph(3, [(0, 1), (1, 2)], weights=weights)
    gd.write(graph, path := tmp_path / name)
    slowly = path.read_bytes()
    request.getfixturevalue("compiled")
    gd.write(graph, path)
    assert (path.read_bytes(), gd.read(path)) == (slowly, graph)


@pytest.mark.parametrize(
    "line", ["007 1", "1 2 3", "1  2", "-1 2", "1,2", "1", "", "# 1 2", "1 2x", "1 2147483648"]
)
def test_an_unusual_line_is_left_to_arrow(line):
    assert [each.to_pylist() for each in digits.split_lines(b"0 10\n5\t6\n", " ", 2)] == [
        [0, 5],
        [10, 6],
    ]
    assert digits.split_lines(f"0 10\n{line}\n".encode(), " ", 2) is None


@pytest.mark.parametrize(
    ("row", "cause"), [("0 3 1", "expected a node"), ("0 2 1-", "expected a number")]
)
def test_a_bad_line_is_still_named(compiled, read, row, cause):
    header = '# graphdial edge list\n# nodes: 3\n# columns: ["source", "target", "weight"]\n'
    with pytest.raises(ValueError, match=f"line 5: {cause}"):
        read(f"{header}0 1 1\n{row}\n")
