import numpy as np

from figureground.background import Event, EventFinder


def events_of(boxes_by_frame):
    finder = EventFinder()
    for index, boxes in enumerate(boxes_by_frame):
        mask = np.zeros((100, 200), bool)
        for x, y in boxes:
            mask[y : y + 10, x : x + 10] = True
        finder.update(mask, index / 8, 1 / 8)
    return finder.events


def test_things_far_apart_are_separate_and_a_short_gap_is_bridged():
    frames = [[(5 * step, 10), (150, 80)] for step in range(8)]
    frames[3], frames[7] = [], [(35, 10)]
    assert events_of([[], *frames]) == [
        Event(1 / 8, 9 / 8, 0, 10, 45, 10, 100),
        Event(1 / 8, 1, 150, 80, 10, 10, 100),
    ]


def test_a_long_gap_ends_an_event_and_a_blink_is_none():
    frames = [[(0, 0)]] * 3 + [[]] * 8 + [[(0, 0)]] * 4 + [[]] * 8 + [[(50, 50)]] + [[]] * 8
    assert [(event.start, event.end) for event in events_of(frames)] == [
        (0, 3 / 8),
        (11 / 8, 15 / 8),
    ]
