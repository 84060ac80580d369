"""`network` on ONNX models whose output is known."""

import numpy as np
import pytest
from scipy.ndimage import uniform_filter

import denoisebench
from denoisebench import InputError, Skip, Unavailable
from denoisebench.suite.load import load_suite

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

GRAY, COLOUR = (np.random.default_rng(0).random(shape) for shape in [(37, 50), (9, 6, 3)])
BOX = "y = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1> (x)"
HALVES = "h = SpaceToDepth <blocksize = 4> (x) \n y = DepthToSpace <blocksize = 4> (h)"


@pytest.fixture
def save(tmp_path):
    def save(body, inputs="float[1, C, H, W] x", constants=""):
        output = inputs.partition(" x")[0].partition("[")[0]
        head = f'<ir_version: 8, opset_import: ["" : 17]> net ({inputs}) => ({output}[] y)'
        text = f"{head} {constants and f'<{constants}>'} {{ {body} }}"
        onnx.save(onnx.parser.parse_model(text), path := tmp_path / "model.onnx")
        return path

    return save


def denoise(weights, y, **params):
    return denoisebench.denoise("network", y, 0.1, weights=weights, **params)


def test_it_conforms(save):
    denoisebench.check("network", params={"weights": save(BOX)})


@pytest.mark.parametrize(
    ("inputs", "params"),
    [
        ("float[1, C, H, W] x", {}),
        ("float[1, C, H, W] x", {"tile": 16}),
        ("float[1, C, H, W] x", {"tile": 21, "overlap": 1, "multiple": 4}),
        ("float[N, 1, 16, 64] x", {}),
    ],
)
def test_tiles_and_padding_leave_no_seam(save, inputs, params):
    estimate = denoise(save(BOX, inputs), GRAY, padding="constant", **params)
    np.testing.assert_allclose(estimate, uniform_filter(GRAY, 3, mode="constant"), atol=1e-6)


@pytest.mark.parametrize("tile", [None, 18])
def test_sides_are_padded_to_a_multiple(save, tile):
    np.testing.assert_allclose(denoise(save(HALVES), GRAY, multiple=4, tile=tile), GRAY, atol=1e-6)


@pytest.mark.parametrize(("channels", "shape"), [("first", "3, 1, 1"), ("last", "3")])
@pytest.mark.parametrize(("colours", "gains"), [("rgb", [1, 2, 3]), ("bgr", [3, 2, 1])])
def test_the_order_of_the_channels(save, channels, shape, colours, gains):
    weights = save("y = Mul(x, g)", "float[1, A, B, C] x", f"float[{shape}] g = {{1, 2, 3}}")
    estimate = denoise(weights, COLOUR, channels=channels, colours=colours)
    np.testing.assert_allclose(estimate, COLOUR * gains, atol=1e-6)


@pytest.mark.parametrize(
    ("sigma_input", "inputs", "body"),
    [
        ("scalar", "float[1, 1, H, W] x, float s", "y = Add(x, s)"),
        ("scalar", "double[1, 1, H, W] x, double[1] s", "y = Add(x, s)"),
        ("map", "float[1, 1, H, W] x, float[1, 1, H, W] s", "y = Add(x, s)"),
        ("channel", "float[1, 2, H, W] x", "a, s = Split <axis = 1> (x) \n y = Add(a, s)"),
    ],
)
def test_sigma_is_given_on_the_scale_of_the_data(save, sigma_input, inputs, body):
    estimate = denoise(save(body, inputs), GRAY, sigma_input=sigma_input, value_range=[-255, 255])
    np.testing.assert_allclose(estimate, GRAY + 0.1, atol=1e-6)


@pytest.mark.parametrize(
    ("output", "expected"),
    [("estimate", 0 * GRAY + 0.75), ("noise", GRAY - 0.25), ("correction", GRAY + 0.25)],
)
def test_what_the_output_means(save, output, expected):
    weights = save("z = Sub(x, x) \n y = Add(z, half)", constants="float half = {0.5}")
    estimate = denoise(weights, GRAY, output=output, value_range=[-1, 1])
    np.testing.assert_allclose(estimate, expected, atol=1e-6)


def test_signals_are_taken_and_other_data_is_skipped(save):
    weights = save("y = Neg(x)", "float[1, 1, 16] x")
    np.testing.assert_allclose(denoise(weights, GRAY[0]), -GRAY[0], atol=1e-6)
    with pytest.raises(Skip, match="takes 1×1×16, and would be given 1×1×height×width"):
        denoise(weights, GRAY)


def test_a_model_that_declares_no_channels_can_be_kept_to_its_data(save):
    weights = save("y = Neg(x)", "float[1, C, H, W] x")
    np.testing.assert_allclose(denoise(weights, GRAY, accepts="gray"), -GRAY, atol=1e-6)
    with pytest.raises(Skip, match="is for colour data, and this is gray"):
        denoise(weights, GRAY, accepts="colour")


def test_mistakes_are_named(save, project):
    with pytest.raises(InputError, match="this one has 2"):
        denoise(save("y = Add(x, s)", "float[1, 1, H, W] x, float s"), GRAY)
    with pytest.raises(InputError, match="no room for an overlap of 8"):
        denoise(save(BOX), GRAY, tile=16, overlap=8)
    with pytest.raises(InputError, match="set `multiple`"):
        denoise(save("y = MaxPool <kernel_shape = [2, 2]> (x)"), GRAY)
    with pytest.raises(InputError, match="cannot load"):
        denoise(project.write("text.onnx", "no model"), GRAY)
    with pytest.raises(InputError, match=r"there is no file .*absent\.onnx"):
        load_suite(
            project.suite({"use": "network", "per_level": {0.1: {"weights": "absent.onnx"}}})
        )


def test_a_missing_device_is_not_replaced_by_the_cpu(save):
    with pytest.raises((Unavailable, InputError), match=r"cuda:99|cannot load"):
        denoise(save(BOX), GRAY, device="cuda:99")


def test_new_weights_beside_the_model_are_not_taken_from_the_cache(save, project):
    model = onnx.load(save("y = Mul(x, g)", "float[1, 1, N] x", "float g = {0}"))
    errors = []
    for gain in (0, 1):
        model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.float32(gain), "g"))
        (project.folder / "model.data").unlink(missing_ok=True)
        external = {"save_as_external_data": True, "location": "model.data", "size_threshold": 0}
        onnx.save(model, project.folder / "model.onnx", **external)
        run = project.run({"use": "network", "with": {"weights": "model.onnx"}})
        errors.append(run.results["mse"].to_numpy())
    assert errors[0].min() > 0.3 > 0.02 > errors[1].max()
