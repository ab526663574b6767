"""ONNX Runtime sessions on the device that the user names."""

import onnxruntime

from figureground._core.errors import UsageError

_SUFFIX = "ExecutionProvider"
_CPU = "CPU" + _SUFFIX


def open_session(graph: bytes, device: str, threads: int) -> onnxruntime.InferenceSession:
    """Load a network. `device` is a provider's short name, such as cpu, cuda, coreml or dml."""
    providers = {
        name.removesuffix(_SUFFIX).lower(): name
        for name in onnxruntime.get_available_providers()
        if name != "Azure" + _SUFFIX  # calls a web service; it runs nothing here
    }
    provider = providers.get(device.lower())
    if provider is None:
        raise UsageError(
            f"device {device!r} is not available; this ONNX Runtime has {', '.join(providers)}. "
            "For a GPU, install onnxruntime-gpu or onnxruntime-directml in its place."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Idle threads would otherwise spin on the cores that decoding and encoding need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph, options, list(dict.fromkeys([provider, _CPU])))
    if provider not in session.get_providers():
        raise UsageError(f"device {device!r} did not start; check its driver, or use cpu.")
    return session
