"""Spares torch's ONNX exporter the C++ exception that ends each walk over a node's inputs, outputs or blocks.

Those are a third of an export's time. The file is the same to the byte, and a trainer that is started as a new
interpreter goes without this.
"""

from itertools import islice
from types import SimpleNamespace

import torch
from torch.onnx._internal.torchscript_exporter import utils

_Node = torch._C.Node
_inputs, _outputs, _split = _Node.inputs, _Node.outputs, utils._split_tensor_list_constants


def _split_only_lists(graph, _block):
    lists = list(filter(utils._is_constant_tensor_list, graph.findAllNodes("prim::Constant")))
    _split(graph, SimpleNamespace(nodes=lambda: lists))


_Node.inputs = lambda node: islice(_inputs(node), node.inputsSize())
_Node.outputs = lambda node: islice(_outputs(node), node.outputsSize())
utils._split_tensor_list_constants = _split_only_lists
