"""The scripts in ``examples/`` run, and show what they are there to show."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def table_of(monkeypatch, capsys):
    """Run an example, and return the four columns of numbers that it prints."""

    def run(name):
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        rows = capsys.readouterr().out.splitlines()[1:]
        return np.array([row.split()[-4:] for row in rows], float).T

    return run


def test_doses_do_most_for_the_best_connected_and_least_for_the_oldest(table_of):
    with pytest.warns(UserWarning, match="was balanced"):
        nobody, at_random, oldest, pupils, best_connected = table_of("epidemic.py")[0]
    assert nobody > oldest > at_random > pupils > best_connected


def test_degrees_explain_assortativity_but_not_clustering(table_of):
    clustering, assortativity, *_ = table_of("significance.py")[-1]
    assert clustering < 0.05 < assortativity


def test_neighbours_help_a_classifier_only_under_homophily(table_of):
    homophily, alone, helped, on_a_twin = table_of("learning_sweep.py")
    assert (helped - alone)[homophily == homophily.max()].min() > 0.05
    assert (helped - alone)[homophily == homophily.min()].max() < 0.03
    assert np.abs(on_a_twin - helped).mean() < 0.04
