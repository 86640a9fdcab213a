"""An encoder's graph cut off at a middle layer, which knows more of tone and phrasing than the last one."""

import re
from pathlib import Path

_DEPTH = 2 / 3
_FEWEST_LAYERS = 3
_LAYER = re.compile(r"/layers?\.(\d+)/")  # as torch's exporter names a node


def cut_at_middle_layer(graph: Path) -> bytes:
    import onnx
    from onnx.utils import Extractor

    model = onnx.load(graph, load_external_data=False)
    ends = {
        int(found[1]): node.output[0]
        for node in model.graph.node
        if node.op_type in ("Add", "LayerNormalization") and (found := _LAYER.search(node.name))
    }
    if len(ends) < _FEWEST_LAYERS:
        raise ValueError("its graph names no layers")
    end = ends[round(_DEPTH * len(ends)) - 1]
    model.graph.value_info.append(onnx.helper.make_tensor_value_info(end, onnx.TensorProto.FLOAT, None))
    return bytes(Extractor(model).extract_model([each.name for each in model.graph.input], [end]).SerializeToString())
