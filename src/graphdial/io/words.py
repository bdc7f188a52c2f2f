"""Lines of any number of words, as neighbour lists have them."""

from typing import NamedTuple

import numpy as np

from graphdial.io import arrow
from graphdial.io.source import Block
from graphdial.runtime.arrays import Ints


class Words(NamedTuple):
    """All the words of some lines, and for each line its number and its count of words."""

    text: arrow.Column
    lines: Ints
    counts: Ints

    def places(self) -> Ints:
        """Return each word's position in its line."""
        firsts = np.cumsum(self.counts) - self.counts
        return np.arange(len(self.text)) - np.repeat(firsts, self.counts)


def split_block(block: Block, comment_mark: str) -> Words:
    """Split the lines at blanks. Empty lines are kept, and those of comments are not."""
    data = np.frombuffer(block.data, np.uint8)
    # Word i lies between bounds 2i and 2i + 1, since the block ends with a line feed.
    bounds = np.flatnonzero(np.diff(data > ord(" "), prepend=False))
    starts = bounds[::2]
    words_so_far = np.searchsorted(starts, np.flatnonzero(data == ord("\n")))
    counts = np.diff(words_so_far, prepend=0)
    kept = counts == 0
    kept[~kept] = data[starts[(words_so_far - counts)[~kept]]] != ord(comment_mark)
    pieces = arrow.from_bytes(block.data, bounds if len(bounds) else np.zeros(1, int))
    text = pieces.take(arrow.from_numpy(2 * np.flatnonzero(np.repeat(kept, counts))))
    return Words(text, block.first_line + np.flatnonzero(kept), counts[kept])
