import numpy as np
import pytest

from figureground import InputError, UsageError
from figureground._core.archive import write_archive
from figureground.matting.model import SHIPPED_MODEL
from figureground.vision import PersonModel, person_boxes, person_probability
from figureground.vision.people.model import segment


def test_the_example_s_walker_is_found_and_an_empty_room_has_nobody(walker):
    frame, plate = walker
    # It is a flat drawing, which the model finds in parts.
    boxes = np.array([box for box, _ in person_boxes(person_probability(frame))])
    assert (np.abs(boxes[:, 0] + boxes[:, 2] / 2 - 480) < 80).all() and boxes[:, 3].sum() > 200
    assert not person_boxes(person_probability(plate))


@pytest.mark.parametrize("size", [(1, 1), (3, 2000), (700, 500)])
def test_any_size_works(size):
    probability = person_probability(np.zeros((*size, 3), np.uint8))
    assert (
        probability.shape == size
        and probability.dtype == np.float32
        and 0 <= probability.max() < 0.5
    )


@pytest.mark.parametrize(("shape", "axis"), [([1, 3, "h", "w"], 1), ([1, 40, 50, 3], 3)])
@pytest.mark.parametrize("planes", [1, 2])
def test_a_user_s_segmenter_may_have_either_layout_and_one_or_two_planes(
    tmp_path, shape, axis, planes
):
    onnx = pytest.importorskip("onnx")
    make, real = onnx.helper, onnx.TensorProto.FLOAT
    picks = onnx.numpy_helper.from_array(np.array([1, 0][-planes:]), "picks")
    ends = (
        [make.make_tensor_value_info("x", real, shape)],
        [make.make_tensor_value_info("y", real, None)],
    )
    graph = make.make_graph(
        [make.make_node("Gather", ["x", "picks"], ["y"], axis=axis)], "red", *ends, [picks]
    )
    onnx.save(
        make.make_model(graph, ir_version=9, opset_imports=[make.make_opsetid("", 18)]),
        tmp_path / "red.onnx",
    )
    image = np.zeros((60, 80, 3), np.uint8)
    image[..., 1], image[10:50, 20:40] = 255, (255, 0, 0)
    assert person_boxes(PersonModel(tmp_path / "red.onnx").probability(image))[
        0
    ].box == pytest.approx((20, 10, 20, 40), abs=1)


def test_a_model_of_version_1_opens_and_sees_sizes_that_divide_by_32(tmp_path):
    onnx = pytest.importorskip("onnx")
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 18]>
        red (float[1, 3, h, w] input) => (float[1, 1, h, w] y) <int64[1] first = {0}> {
            y = Gather<axis = 1>(input, first)
        }""")
    graph = np.frombuffer(model.SerializeToString(), np.uint8)
    write_archive(tmp_path / "old.npz", "person model", 1, {}, {"people": graph})
    image = np.zeros((60, 80, 3), np.uint8)
    image[10:50, 20:40, 0] = 255
    old = PersonModel(tmp_path / "old.npz")
    assert segment(old, image, 80 * 112).probability.shape == (96, 96)
    assert old.find(image)[0].box == pytest.approx((20, 10, 20, 40), abs=1)


def test_a_wrong_file_is_named(tmp_path):
    (tmp_path / "junk.onnx").write_text("junk")
    for path, message in (tmp_path / "junk.onnx", "do not load"), (SHIPPED_MODEL, "not a person"):
        with pytest.raises(InputError, match=message):
            PersonModel(path)


@pytest.mark.parametrize("white", [True, 1, np.uint8(255), 1.0])
def test_any_kind_of_mask_can_be_boxed(white):
    assert person_boxes(np.pad(np.full((4, 2), white), 3)) == [((3, 3, 2, 4), 1)]


def test_wrong_arguments_are_named(scene):
    for wrong in scene.room, np.full((4, 4), 2.0), np.full((4, 4), np.nan), "a.png", None:
        with pytest.raises(UsageError, match="`probability`"):
            person_boxes(wrong)
    with pytest.raises(UsageError, match="`path`"):
        PersonModel(scene.room)
    with pytest.raises(UsageError, match="`pixels`"):
        PersonModel().probability(scene.room, pixels=(256, 256))
