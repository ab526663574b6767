import numpy as np
from footage import Scene, iou
from stand_ins import ColourPeople

from figureground.vision.people.following import PersonFollower
from figureground.vision.people.propagation import Propagator


def follow(frames):
    follower = PersonFollower(model := ColourPeople())
    return [follower.update(frame, frame) for frame in frames], model.runs


def test_someone_who_hardly_moves_needs_few_runs(scene):
    places = 5 + np.arange(30) / 20
    probabilities, runs = follow(map(scene.frame, places))
    assert runs <= 9
    assert min(map(iou, probabilities, map(scene.alpha, places), strict=True)) > 0.93


def test_nothing_lags_however_fast_it_moves(scene):
    places = [0, 0, 0, 4, 9, 20, -8, -8, -7]
    probabilities, _ = follow(map(scene.frame, places))
    assert min(map(iou, probabilities, map(scene.alpha, places), strict=True)) > 0.93


def test_an_arm_that_is_thrown_out_is_there_at_once(scene):
    thrown = scene.frame()
    thrown[80:90, 130:200] = scene.colour[80, 0]
    probabilities, _ = follow([scene.frame(), scene.frame(), thrown])
    assert probabilities[2][82:88, 135:195].min() > 0.9


def test_a_newcomer_far_from_everyone_is_found_at_once():
    scene = Scene(640, 192)
    both = scene.frame(75, room=scene.frame(0))
    probabilities, _ = follow([scene.frame(0), scene.frame(0), both])
    assert iou(probabilities[2], scene.alpha(0) + scene.alpha(75)) > 0.93


def test_a_change_of_colour_alone_is_a_mismatch():
    hair = np.full((40, 40, 3), (90, 60, 45), np.uint8)
    leaves = np.full((40, 40, 3), (45, 83, 45), np.uint8)  # the same gray
    propagator = Propagator(hair)
    propagator.advance(leaves)
    assert (propagator.mismatch == 45).all()


def test_a_frame_may_be_refilled_in_place(scene):
    follower = PersonFollower(ColourPeople())
    frame = scene.frame()
    follower.update(frame, frame)
    frame[:] = scene.frame(20)
    assert iou(follower.update(frame, frame), scene.alpha(20)) > 0.93


def test_frames_too_small_for_flow_are_followed_too(scene):
    assert follow([scene.room[:5, :90].copy()] * 2)[0][1].shape == (5, 90)
