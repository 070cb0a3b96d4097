"""The diagram's layout, with no browser."""

import random
from itertools import combinations, pairwise
from unittest.mock import Mock

import pytest

from pipeline.graph.build import build_graph
from pipeline.graph.steps import FOLDS
from pipeline.ui.trace.layout import BOTTOM, FLAG, MAIN, TOP, laid_out
from pipeline.ui.trace.shape import END, START, Edge, shape_of


@pytest.fixture
def shape():
    return shape_of(Mock(graph=build_graph(), settings=Mock(graph=None)))


def with_node(edges, name, replaced):
    """Puts a node into an edge."""
    return [*(each._replace(target=name) if each == replaced else each for each in edges), Edge(name, replaced.target)]


def crosses(start, end, box):
    (left, right), (top, bottom) = map(sorted, zip(start, end, strict=True))
    is_level = top < box.line(BOTTOM) + bool(box.folded) and box.line(TOP) < bottom
    return is_level and left < box.columns[1] and box.columns[0] < right


def test_at_rest_it_shows_the_documents_first_and_the_web_after_the_flag(shape):
    boxes, arrows = laid_out(shape.functions, shape.edges)
    assert [[box.name for box in boxes if box.row == row] for row in range(boxes[-1].row + 1)] == [
        [START],
        ["resolve_query", "Other tasks"],
        ["search_local", "Tables and retries"],
        ["grade", "search_web"],
        [FLAG, "ask_web"],
        ["answer", "abstain"],
        ["review"],
        [END],
    ]
    drawn = {(each.source, each.target): len(each.points) for each in arrows if not each.is_quiet}
    assert {(FLAG, "answer"), (FLAG, "ask_web"), ("ask_web", "search_web"), ("search_web", "grade")} <= drawn.keys()
    assert set(drawn.values()) == {2}
    assert {name for fold in FOLDS for name in fold.nodes} <= shape.functions.keys()


def test_the_tutorials_node_joins_the_main_line(shape):
    edges = with_node(shape.edges, "expand_terms", Edge("resolve_query", "search_local", "question"))
    edges = [each._replace(target="expand_terms") if each.source == "reword" else each for each in edges]
    boxes, arrows = laid_out([*shape.functions, "expand_terms"], edges)
    assert {len(each.points) for each in arrows if not each.is_quiet} == {2}
    assert [box.name for box in boxes if box.columns == MAIN][:3] == ["resolve_query", "expand_terms", "search_local"]


def test_wherever_nodes_are_added_each_is_drawn_and_no_edge_crosses_a_box(shape):
    chance = random.Random(0)
    for _ in range(100):
        edges, added = shape.edges, [f"own_{number}" for number in range(chance.randint(0, 3))]
        for name in added:
            edges = with_node(edges, name, chance.choice(edges))
            edges.append(Edge(name, chance.choice([name, *shape.functions]), "or"))
        boxes, arrows = laid_out([*shape.functions, *added], edges)
        home = {name: box.name for box in boxes for name in box.folded or [box.name]}
        assert home.keys() == {START, FLAG, END, *shape.functions, *added}
        assert all((one.row, one.columns) != (other.row, other.columns) for one, other in combinations(boxes, 2))
        between_boxes = {edge for edge in edges if home[edge.source] != home[edge.target]}
        assert {edge for arrow in arrows for edge in arrow.edges} == between_boxes
        for start, end in (piece for arrow in arrows for piece in pairwise(arrow.points)):
            assert (start[0] == end[0]) != (start[1] == end[1])
            assert not any(crosses(start, end, box) for box in boxes)
        assert set(added) <= {arrow.target for arrow in arrows if not arrow.is_quiet}
