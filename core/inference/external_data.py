"""The files in which an ONNX graph keeps its weights, if it does not hold them itself."""

import functools
import mmap
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any

from rubricator.core.util.errors import EncoderUnavailable

if TYPE_CHECKING:
    from onnx import ModelProto

_LOCATION_KEY = b"\n\x08location"  # as protobuf writes it; looking for it spares parsing a graph that has none


def external_data(graph: Path) -> list[str]:
    """Their paths from the graph's folder."""
    status = graph.stat()
    return _locations(graph, status.st_size, status.st_mtime_ns) if status.st_size else []


def load_whole(graph: Path) -> "ModelProto":
    """With its weights. The hub's cache holds them behind links, which `onnx.load` refuses to follow."""
    import onnx
    from onnx.external_data_helper import load_external_data_for_tensor

    model = onnx.load(graph, load_external_data=False)
    for tensor, entry in _location_entries(model):
        real = (graph.parent / entry.value).resolve()
        entry.value = real.name
        load_external_data_for_tensor(tensor, str(real.parent))
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]
    return model


def _location_entries(model: "ModelProto") -> list[tuple[Any, Any]]:
    tensors = [*model.graph.initializer, *(attribute.t for node in model.graph.node for attribute in node.attribute)]
    return [(tensor, entry) for tensor in tensors for entry in tensor.external_data if entry.key == "location"]


@functools.lru_cache(maxsize=32)
def _locations(graph: Path, *_version: int) -> list[str]:
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(_LOCATION_KEY) < 0:
            return []
    import onnx

    try:
        loaded = onnx.load(graph, load_external_data=False)
    except Exception as error:  # protobuf's own types
        raise EncoderUnavailable(f"{graph} is not an ONNX file, or is damaged.") from error
    found = sorted({entry.value for _, entry in _location_entries(loaded)})
    for location in found:
        if any(path.anchor or ".." in path.parts for path in (PurePosixPath(location), PureWindowsPath(location))):
            raise EncoderUnavailable(f"{graph} keeps weights outside its own folder, in {location}.")
    return found
