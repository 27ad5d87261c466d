"""Runs graphs on the CPU, with ONNX Runtime. Nothing else imports it."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ssp.compute.lazy import Lazy
from ssp.compute.threads import threads_for_batch

# A serialised graph, and the folder of its weights, which has to last only until the runtime has read them.
GraphSource = Callable[[], AbstractContextManager[tuple[bytes, Path]]]


class Engine:
    """One graph, loaded on first use. Threads can share it.

    With ``threads`` above 1, a job that has too few batches for its threads gets them all within each batch.
    """

    def __init__(self, source: GraphSource, threads: int = 1) -> None:
        self._sessions = {count: Lazy(partial(_open_session, source, count)) for count in {1, threads}}

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        session = self._sessions[max(self._sessions) if threads_for_batch.get() > 1 else 1].get()
        try:
            return session.run(None, {f"input{number}": array for number, array in enumerate(inputs)})
        except Exception as error:  # the runtime's errors share no base class
            if "Failed to allocate" in str(error) or "bad_alloc" in str(error):
                raise MemoryError from error
            raise


def _open_session(source: GraphSource, threads: int) -> Any:
    # The official builds send telemetry to Microsoft, unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for builds that log to Windows itself
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    options.enable_mem_pattern = False  # it would keep a plan for every length of protein
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # This fusion is several times slower than the two operators that it replaces.
    options.add_session_config_entry("optimization.disable_specified_optimizers", "SkipLayerNormFusion")
    with source() as (graph, folder):
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(folder))
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"], enable_fallback=False)
