"""Model files, and ONNX Runtime sessions on the device that the user names.

A file is loaded once, however many models are made from it.
"""

import threading
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from figureground._core.archive import Arrays, read_archive, write_archive
from figureground._core.caching import cached_by_file
from figureground._core.errors import InputError, UsageError

_SUFFIX = "ExecutionProvider"
_CPU = "CPU" + _SUFFIX
_QUANTISED = "_8bit"
_WEIGHTS = "weights."
_ONE_AT_A_TIME = threading.Lock()  # DirectML forbids running from two threads at once


class Session:
    """A loaded network, which any number of threads may run.

    Attributes
    ----------
    is_on_cpu
        Otherwise, callers keep to a few shapes of input: a GPU prepares itself anew for each.
    """

    def __init__(self, session: onnxruntime.InferenceSession, *, is_on_cpu: bool) -> None:
        self._session = session
        self.is_on_cpu = is_on_cpu
        self.get_inputs = session.get_inputs
        self.get_outputs = session.get_outputs

    def run(self, outputs: list[str] | None, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        with nullcontext() if self.is_on_cpu else _ONE_AT_A_TIME:
            return self._session.run(outputs, inputs)


class ModelFormat(NamedTuple):
    """An archive that holds ONNX graphs under the names `networks`.

    Any of them may have a copy in 8 bits beside it, which a CPU runs in its place. `stand_ins`
    pairs each network that older files lack with the one that does its work there.
    """

    kind: str
    version: int
    networks: tuple[str, ...]
    stand_ins: tuple[tuple[str, str], ...] = ()

    def save(
        self,
        path: Path,
        graphs: list[bytes],
        settings: Mapping[str, object],
        quantised: Mapping[str, bytes] | None = None,
        weights: Arrays | None = None,
    ) -> None:
        named = dict(zip(self.networks, graphs, strict=True))
        named |= {name + _QUANTISED: graph for name, graph in (quantised or {}).items()}
        arrays = {name: np.frombuffer(graph, np.uint8) for name, graph in named.items()}
        arrays |= {_WEIGHTS + name: one for name, one in (weights or {}).items()}
        write_archive(path, self.kind, self.version, settings, arrays)

    def weights(self, path: Path) -> Arrays:
        """What was saved for training to go on from, if anything."""
        arrays = read_archive(path, self.kind, self.version, lambda name: not _is_graph(name))[1]
        return {name.removeprefix(_WEIGHTS): one for name, one in arrays.items()}

    def graphs(self, path: Path) -> list[bytes]:
        """The stored graphs; one that is missing is empty."""
        arrays = read_archive(path, self.kind, self.version, _is_graph)[1]
        return [arrays[name].tobytes() if name in arrays else b"" for name in self.names_in(arrays)]

    def names_in(self, stored: Container[str]) -> list[str]:
        """The name under which a file keeps each of the networks."""
        stand_ins = dict(self.stand_ins)
        return [name if name in stored else stand_ins.get(name, name) for name in self.networks]

    def load(self, path: Path, device: str, threads: int) -> tuple[dict[str, Any], list[Session]]:
        """The settings that made the model, and a session for each of its networks."""
        return _load_archive(path, self, device, threads)


def _is_graph(name: str) -> bool:
    return not name.startswith(_WEIGHTS)


@cached_by_file
def _load_archive(
    path: Path, form: ModelFormat, device: str, threads: int
) -> tuple[dict[str, Any], list[Session]]:
    settings, graphs = read_archive(path, form.kind, form.version, _is_graph)
    if device.lower() == "cpu":
        graphs |= {
            name.removesuffix(_QUANTISED): graphs[name]
            for name in graphs
            if name.endswith(_QUANTISED)
        }
    with _blaming(path):
        return settings, [
            open_session(graphs[name].tobytes(), device, threads) for name in form.names_in(graphs)
        ]


@cached_by_file
def load_onnx(path: Path, device: str, threads: int) -> Session:
    """A session for a plain ONNX file that holds its own weights."""
    with _blaming(path):
        return open_session(path.read_bytes(), device, threads)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the name.") from error
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"{path}: its networks do not load; export it again.") from error


def open_session(graph: bytes, device: str, threads: int) -> Session:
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
            "For a GPU, uninstall onnxruntime and add onnxruntime-gpu or onnxruntime-directml."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures are raised, and need not be logged too
    options.enable_mem_pattern = provider != "Dml" + _SUFFIX  # which DirectML does not support
    # Idle threads would otherwise spin on the cores that decoding and encoding need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph, options, list(dict.fromkeys([provider, _CPU])))
    if provider not in session.get_providers():
        raise UsageError(f"device {device!r} did not start; check its driver, or use cpu.")
    return Session(session, is_on_cpu=provider == _CPU)
