"""Maximum flow on pixels with eight neighbours (Boykov and Kolmogorov, 2004).

Flow is kept when the links to source and sink change (Kohli and Torr, 2005). Capacities are
integers, so the cut does not depend on the flow that it was reached from.
"""

import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import inlined, kernel
from figureground._core.types import Mask

Integers = NDArray[np.int32]

# The steps (down, across) to a node's neighbours; slot ^ 1 is the way back.
STEPS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))

# A node's row of `links` is its eight neighbours, then the capacity left toward each.
CAPACITY = 8
# Its row of `nodes`: what its terminal link has left (positive from the source), its tree (1 for
# the source's, -1 for the sink's), the slot of its parent, and when and how far from a terminal.
_EXCESS, _TREE, _PARENT, _STAMP, _DEPTH, _QUEUED = range(6)
_TERMINAL, _ORPHAN = 8, 9
_NO_PATH = 1 << 30


class FlowGraph:
    """A graph whose terminal links may change between cuts.

    `links` is int32 (N, 16): for each node, its neighbour at each of `STEPS` and then the capacity
    toward each. A missing neighbour is the node itself, with no capacity. The graph takes it over.
    """

    def __init__(self, links: Integers) -> None:
        self._links = links
        self._nodes = np.zeros((len(links), 6), np.int32)
        self._terminals = np.zeros(len(links), np.int32)

    def cut(self, terminals: Integers) -> Mask:
        """The smallest source side of a minimum cut.

        `terminals` is each node's capacity from the source less that to the sink.
        """
        self._nodes[:, _EXCESS] += terminals - self._terminals
        self._terminals = terminals.copy()
        _maximise_flow(self._links, self._nodes)
        return self._nodes[:, _TREE] > 0


@kernel
def _maximise_flow(links: Integers, nodes: Integers) -> None:
    count = len(nodes)
    # Two circular queues, of active nodes and of orphans, with their heads and tails.
    queues = np.empty((2, count + 1), np.int32)
    ends = np.zeros((2, 2), np.int64)
    _start_trees(links, nodes, queues, ends)
    clock = 0
    while ends[0, 0] != ends[0, 1]:
        node = _pop(queues, ends, 0)
        while nodes[node, _TREE]:
            slot = _grow(links, nodes, queues, ends, node)
            if slot < 0:
                break
            clock += 1
            _augment(links, nodes, queues, ends, node, slot)
            while ends[1, 0] != ends[1, 1]:
                _adopt(links, nodes, queues, ends, _pop(queues, ends, 1), clock)
        nodes[node, _QUEUED] = 0


@inlined
def _start_trees(
    links: Integers, nodes: Integers, queues: Integers, ends: NDArray[np.int64]
) -> None:
    """Make each node with excess a root, once neighbours have settled what they can directly."""
    for node in range(len(nodes)):
        if nodes[node, _EXCESS] > 0:
            for slot in range(8):
                other = _neighbour(links, node, slot)
                flow = min(
                    nodes[node, _EXCESS], -nodes[other, _EXCESS], links[node, CAPACITY + slot]
                )
                if flow > 0:
                    nodes[node, _EXCESS] -= flow
                    nodes[other, _EXCESS] += flow
                    _send(links, node, slot, flow)
    for node in range(len(nodes)):
        nodes[node, _TREE] = np.sign(nodes[node, _EXCESS])
        nodes[node, _PARENT] = _TERMINAL
        nodes[node, _STAMP] = nodes[node, _QUEUED] = 0
        nodes[node, _DEPTH] = 1
    for node in range(len(nodes)):
        inside = True
        for slot in range(8):
            inside &= nodes[_neighbour(links, node, slot), _TREE] == nodes[node, _TREE]
        if nodes[node, _TREE] and not inside:
            _activate(nodes, queues, ends, node)


@inlined
def _grow(
    links: Integers, nodes: Integers, queues: Integers, ends: NDArray[np.int64], node: int
) -> int:
    """Take in a node's free neighbours, until one of the other tree is met; its slot, or -1."""
    tree = nodes[node, _TREE]
    for slot in range(8):
        other = _neighbour(links, node, slot)
        if (links[node, CAPACITY + slot] if tree > 0 else links[other, CAPACITY + (slot ^ 1)]) == 0:
            continue
        if nodes[other, _TREE] == -tree:
            return slot
        is_free = nodes[other, _TREE] == 0
        if is_free or (
            nodes[other, _STAMP] <= nodes[node, _STAMP]
            and nodes[other, _DEPTH] > nodes[node, _DEPTH]
        ):
            nodes[other, _TREE] = tree
            nodes[other, _PARENT] = slot ^ 1
            nodes[other, _STAMP] = nodes[node, _STAMP]
            nodes[other, _DEPTH] = nodes[node, _DEPTH] + 1
            if is_free:
                _activate(nodes, queues, ends, other)
    return -1


@inlined
def _augment(
    links: Integers,
    nodes: Integers,
    queues: Integers,
    ends: NDArray[np.int64],
    node: int,
    slot: int,
) -> None:
    """Fill the path through a link between the trees, and orphan the nodes that it cuts off."""
    if nodes[node, _TREE] < 0:
        node, slot = _neighbour(links, node, slot), slot ^ 1
    flow = links[node, CAPACITY + slot]
    tips = int(node), _neighbour(links, node, slot)
    for side in range(2):
        at = tips[side]
        while nodes[at, _PARENT] != _TERMINAL:
            up = nodes[at, _PARENT]
            parent = _neighbour(links, at, up)
            flow = min(
                flow, links[at, CAPACITY + up] if side else links[parent, CAPACITY + (up ^ 1)]
            )
            at = parent
        flow = min(flow, abs(nodes[at, _EXCESS]))
    _send(links, node, slot, flow)
    for side in range(2):
        at = tips[side]
        upward = flow if side else -flow
        while nodes[at, _PARENT] != _TERMINAL:
            up = nodes[at, _PARENT]
            parent = _neighbour(links, at, up)
            _send(links, at, up, upward)
            if (links[at, CAPACITY + up] if side else links[parent, CAPACITY + (up ^ 1)]) == 0:
                _orphan(nodes, queues, ends, at)
            at = parent
        nodes[at, _EXCESS] += upward
        if nodes[at, _EXCESS] == 0:
            _orphan(nodes, queues, ends, at)


@inlined
def _adopt(
    links: Integers,
    nodes: Integers,
    queues: Integers,
    ends: NDArray[np.int64],
    node: int,
    clock: int,
) -> None:
    """Give an orphan the parent nearest to a terminal, or set it and its children free."""
    tree = nodes[node, _TREE]
    best, least = -1, _NO_PATH  # the slot of the nearest parent, and its depth
    for slot in range(8):
        other = _neighbour(links, node, slot)
        left = links[other, CAPACITY + (slot ^ 1)] if tree > 0 else links[node, CAPACITY + slot]
        if left and nodes[other, _TREE] == tree:
            depth = _depth(links, nodes, other, clock)
            if depth < least:
                best, least = slot, depth
    if best >= 0:
        nodes[node, _PARENT] = best
        nodes[node, _STAMP] = clock
        nodes[node, _DEPTH] = least + 1
        return
    nodes[node, _TREE] = 0
    for slot in range(8):
        other = _neighbour(links, node, slot)
        if nodes[other, _TREE] == tree:
            if links[other, CAPACITY + (slot ^ 1)] if tree > 0 else links[node, CAPACITY + slot]:
                _activate(nodes, queues, ends, other)
            if nodes[other, _PARENT] == slot ^ 1:
                _orphan(nodes, queues, ends, other)


@inlined
def _depth(links: Integers, nodes: Integers, node: int, clock: int) -> int:
    """The links from a node to its terminal, which are noted along the way for the next to ask."""
    at = node
    depth = 0
    while nodes[at, _STAMP] != clock:
        up = nodes[at, _PARENT]
        if up == _ORPHAN:
            return _NO_PATH
        if up == _TERMINAL:
            nodes[at, _STAMP] = clock
            nodes[at, _DEPTH] = 1
        else:
            at = _neighbour(links, at, up)
            depth += 1
    depth += nodes[at, _DEPTH]
    at = node
    left = depth
    while nodes[at, _STAMP] != clock:
        nodes[at, _STAMP] = clock
        nodes[at, _DEPTH] = left
        at = _neighbour(links, at, nodes[at, _PARENT])
        left -= 1
    return depth


@inlined
def _neighbour(links: Integers, node: int, slot: int) -> int:
    # Going through an unsigned type tells the compiler that no index wraps around.
    return np.int64(np.uint32(links[node, slot & 7]))  # type: ignore[return-value]


@inlined
def _send(links: Integers, node: int, slot: int, flow: int) -> None:
    links[node, CAPACITY + slot] -= flow
    links[_neighbour(links, node, slot), CAPACITY + (slot ^ 1)] += flow


@inlined
def _activate(nodes: Integers, queues: Integers, ends: NDArray[np.int64], node: int) -> None:
    if not nodes[node, _QUEUED]:
        nodes[node, _QUEUED] = 1
        _push(queues, ends, 0, node)


@inlined
def _orphan(nodes: Integers, queues: Integers, ends: NDArray[np.int64], node: int) -> None:
    nodes[node, _PARENT] = _ORPHAN
    _push(queues, ends, 1, node)


@inlined
def _push(queues: Integers, ends: NDArray[np.int64], queue: int, node: int) -> None:
    queues[queue, ends[queue, 1]] = node
    ends[queue, 1] = 0 if ends[queue, 1] + 1 == queues.shape[1] else ends[queue, 1] + 1


@inlined
def _pop(queues: Integers, ends: NDArray[np.int64], queue: int) -> int:
    node = np.int64(np.uint32(queues[queue, ends[queue, 0]]))
    ends[queue, 0] = 0 if ends[queue, 0] + 1 == queues.shape[1] else ends[queue, 0] + 1
    return node  # type: ignore[return-value]
