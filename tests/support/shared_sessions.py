"""Heads with the very same bytes share their ONNX Runtime session on the CPU, since opening one takes a while."""

from rubricator.core.inference import predictor, runtime
from rubricator.trainer import export

_KEPT = 8
_LARGEST = 1_000_000  # bytes
_sessions = {}


def _open_session(model, *, allow_cuda):
    if isinstance(model, bytes) or (allow_cuda and runtime.cuda_is_plausible()) or model.stat().st_size > _LARGEST:
        return runtime.open_session(model, allow_cuda=allow_cuda)
    content = model.read_bytes()
    _sessions[content] = session = _sessions.pop(content, None) or runtime.open_session(model, allow_cuda=False)
    for oldest in list(_sessions)[:-_KEPT]:
        _sessions.pop(oldest, None)
    return session


predictor.open_session = export.open_session = _open_session
