import numpy as np
import pytest

from denoisebench import NoiseModel, Skip
from denoisebench.direct import find
from denoisebench.evaluation.draw import draw
from denoisebench.evaluation.evaluate import evaluate
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Coordinates, Item, Protocol, Sample
from denoisebench.evaluation.seeds import seed_of

FLAT = np.full((4, 4), 0.5)


def method(kind, use, **params):
    return Method.of(find(kind, use), params)


def test_the_declared_layout_decides_what_is_clipped_and_accepted():
    def result(layout, denoiser="identity"):
        sample = Sample(FLAT + 2, FLAT, layout, NoiseModel(0.1))
        metrics = {"mse": method("metric", "mse")}
        return evaluate(method("denoiser", denoiser), sample, metrics, Protocol(clip_estimate=True))

    assert (result("gray").scores, result("signal").scores) == ({"mse": 0.25}, {"mse": 4})
    assert result("signal", "bm3d").status == "skipped"


def test_a_sample_needs_no_clean_data():
    sample = Sample(FLAT, None, "gray", NoiseModel(0.25))
    result = evaluate(method("denoiser", np.add), sample, {"mse": method("metric", "mse")})
    assert (result.estimate.mean(), result.scores) == (0.75, {"mse": "no noise was found"})


def test_an_exception_becomes_a_result_that_blames_its_component():
    def broken(clean, estimate):
        raise KeyError("lost")

    def unwilling(y, sigma):
        raise Skip("not today")

    sample, metrics = Sample(FLAT, FLAT, "gray", NoiseModel(0)), {"m": method("metric", broken)}
    result = evaluate(method("denoiser", "identity"), sample, metrics)
    assert (result.status, result.message) == ("failed", "the metric broken: KeyError: 'lost'")
    with pytest.raises(Skip, match="not today"):
        evaluate(method("denoiser", unwilling), sample, metrics).or_raise()


@pytest.mark.parametrize(
    ("noise", "protocol", "origin"),
    [
        ("gaussian", Protocol(), "declared"),
        ("gaussian", Protocol(clip_noisy=True), "assumed"),
        ("gaussian", Protocol(blind=True), "estimated"),
        (lambda clean, sigma: clean + sigma, Protocol(), "assumed"),
    ],
)
def test_a_sample_says_how_its_noise_is_known(noise, protocol, origin):
    item, at = Item("flat", FLAT, "gray", (0, 1)), Coordinates(sigma=0.1)
    assert draw(item, at, method("noise", noise), protocol).noise.origin == origin


def test_seeds_are_those_of_the_first_release():
    assert seed_of(0, "set12", "house", 25.0, 0) == 0xBE5A9CD836D9D338CDD0201A426F3EFF
