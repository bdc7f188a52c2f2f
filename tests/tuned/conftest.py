import pytest

from graphdial.models.tuned import layout


@pytest.fixture
def small_pieces(monkeypatch):
    """Cut graphs from 20,000 edges up as those of millions are."""
    monkeypatch.setattr(layout, "MOST_EDGES_OF_ONE_PIECE", 20_000)
    monkeypatch.setattr(layout, "EDGES_A_PIECE", 4000)
