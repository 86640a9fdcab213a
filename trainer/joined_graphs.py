"""Joining a base model's graph to the head that corrects it, so that the two run as one model."""

from collections.abc import Iterator
from pathlib import Path

import onnx
from onnx import helper

from rubricator.core.util.errors import RubricatorError

BASE_INPUTS = ("base_scores", "base_attention")
_PREFIX = "base/"


def join_graphs(base_path: Path, head_path: Path) -> None:
    """In place of the head's file. The base model's first two outputs feed the head's `BASE_INPUTS`."""
    base, head = (onnx.load(path, load_external_data=False) for path in (base_path, head_path))
    if list(base.opset_import) != list(head.opset_import):
        raise RubricatorError("The base model uses other ONNX operators than this Rubricator. Update Rubricator.")
    _rename(base.graph)
    inputs = {each.name: each for each in head.graph.input if each.name not in BASE_INPUTS}
    feeding = []
    for each in base.graph.input:
        name = each.name.removeprefix(_PREFIX)
        inputs.setdefault(name, onnx.ValueInfoProto(name=name, type=each.type))
        feeding.append(helper.make_node("Identity", [name], [each.name]))
    passing = [
        helper.make_node("Identity", [each.name], [name])
        for each, name in zip(base.graph.output, BASE_INPUTS, strict=False)
    ]
    # The nodes behind the base model's other outputs would run on every text, and nothing would read them.
    wanted, kept = set(BASE_INPUTS), []
    for node in reversed([*feeding, *base.graph.node, *passing]):
        if wanted.intersection(node.output):
            kept.append(node)
            wanted.update(name for inner in _with_inner_nodes(node) for name in inner.input)
    weights = [*head.graph.initializer, *(each for each in base.graph.initializer if each.name in wanted)]
    nodes = [*reversed(kept), *head.graph.node]
    graph = helper.make_graph(nodes, head.graph.name, list(inputs.values()), list(head.graph.output), weights)
    onnx.save(helper.make_model(graph, ir_version=head.ir_version, opset_imports=head.opset_import), head_path)


def _rename(graph: onnx.GraphProto) -> None:
    for named in (*graph.input, *graph.output, *graph.value_info, *graph.initializer, *graph.node):
        named.name = named.name and _PREFIX + named.name
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [name and _PREFIX + name for name in names]
        for inner in _inner_graphs(node):
            _rename(inner)


def _with_inner_nodes(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
    yield node
    for graph in _inner_graphs(node):
        for inner in graph.node:
            yield from _with_inner_nodes(inner)


def _inner_graphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [each.g for each in node.attribute if each.HasField("g")]
