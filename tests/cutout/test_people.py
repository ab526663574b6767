import numpy as np
from footage import iou
from stand_ins import HEAD, ColourPeople

from figureground.cutout import GrabCut, Stroke, person_in_box

BOX = 88, 20, 64, 170


def test_a_head_of_the_background_s_colour_stays(scene):
    room = scene.room.copy()
    room[:70] = np.add(HEAD, (0, 0, 1))
    photo, truth = scene.frame(room=room), scene.alpha()
    assert not GrabCut(photo, box=BOX).mask[40, 120]
    assert GrabCut(photo, box=BOX, person=truth).mask[:62][truth[:62] > 0.5].mean() > 0.9


def test_a_stroke_overrules_the_network(scene):
    cut = GrabCut(scene.frame(), box=BOX, person=scene.alpha())
    cut.add(Stroke([(120, 45)], keep=False, radius=6))
    assert not cut.mask[45, 120] and cut.mask[100, 120]


def test_only_a_box_around_a_person_counts(scene):
    photo, model = scene.frame(), ColourPeople()
    assert iou(person_in_box(photo, BOX, model), scene.alpha()) > 0.93
    for box in (170, 20, 60, 100), (100, 100, 150, 40), (0, 0, 256, 192):
        assert person_in_box(photo, box, model) is None
