"""Times must be of the work, and taken alike."""

from importlib.util import find_spec

import numpy as np
import pytest

from denoisebench import NoiseModel
from denoisebench.direct import find
from denoisebench.evaluation.evaluate import evaluate
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Sample
from denoisebench.processes import process
from denoisebench.report.markdown import to_markdown
from denoisebench.report.sections.outline import compose

THREADS = {
    "numba": "import numba; count = numba.get_num_threads()",
    "torch": "import torch; count = torch.get_num_threads()",
    "onnxruntime": """
        import onnx.parser, onnxruntime, psutil
        text = '<ir_version: 8, opset_import: ["": 13]> f (float x) => (float y) {y = Relu(x)}'
        model, before = onnx.parser.parse_model(text), psutil.Process().num_threads()
        session = onnxruntime.InferenceSession(model.SerializeToString())
        count = psutil.Process().num_threads() - before + 1
        """,
}


def test_the_clock_stops_once_a_lazy_array_has_its_values():
    now = [0.0]

    class Lazy:
        def __array__(self, dtype=None, copy=None):
            now[0] += 280
            return np.zeros(4)

    method = Method.of(find("denoiser", lambda y, sigma: Lazy()), {})
    sample = Sample(np.ones(4), None, "signal", NoiseModel(1))
    assert evaluate(method, sample, clock=lambda: now[0]).details["seconds"] == 280


@pytest.mark.parametrize("library", THREADS)
def test_each_library_gets_the_threads_that_were_asked_for(project, monkeypatch, library):
    if not find_spec(library):
        pytest.skip(f"needs {library}")
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    project.write("threads.py", THREADS[library])
    project.write("mine.py", "def f(y, s):\n  from threads import count\n  return 0 * y + count")
    project.write("data.py", "def zero():\n  return {'a': [0.0]}")
    run = project.run("mine.py:f", sources=["data.py:zero"], options={"threads": 3})
    assert run.results.mse[0] == 3**2
    assert next(iter(run.manifest.timing)).startswith("3 threads")


def test_the_report_states_the_threads_and_says_when_they_differ(project):
    def summary(*denoisers, threads):
        return to_markdown(compose(project.run(*denoisers, options={"threads": threads})))

    assert "**Times**: taken with 1 thread each for 1 worker" in summary("identity", threads=1)
    mixed = summary("identity", "wavelet", threads=2)
    assert "different conditions" in mixed
    assert "identity with 1 thread" in mixed
    assert "wavelet with 2 threads" in mixed


def test_a_large_reply_in_small_pieces_is_never_held_up(tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(process.time, "sleep", pauses.append)
    (file := tmp_path / "reply").write_bytes(bytes(10**6))
    with process._BatchingPipe(file) as pipe:
        pipe.replies = 2
        while pipe.readinto(bytearray(4096)) == 4096:
            pass
        assert pauses == []
        pipe.readinto(bytearray(4096))
    assert len(pauses) == 1
