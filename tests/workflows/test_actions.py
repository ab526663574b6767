import io
import json
import subprocess
import sys

import numpy as np
import pytest
from footage import sliding, write_clip
from sklearn.base import clone
from sklearn.mixture import GaussianMixture

import figureground
from figureground import InputError
from figureground.actions import ActionClassifier, extract_trajectories, load_trajectories
from figureground.actions.fisher import Vocabulary
from figureground.batch.discovery import labelled_clips
from figureground.files.datasets.action_splits import with_official_split
from figureground.files.trajectories import write_text
from figureground.media import open_clip
from figureground.workflows.actions.folds import folds_of

MOVES = {"=right": (2, 0), "down": (0, 1.5)}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for label, speed in MOVES.items():
        (folder / label).mkdir()
        for seed in range(3):
            write_clip(folder / label / f"v_{label}_g0{seed}_c01.mp4", sliding(speed, seed=seed))
    return folder


def actions(folder, *words):
    line = [sys.executable, "-m", "figureground", "actions", *map(str, words)]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True)


def test_text_is_printed_as_c_prints_it():
    table, file = (
        np.float32(np.random.default_rng(0).standard_cauchy((9, 20)).round(4)),
        io.BytesIO(),
    )
    table[:, 0] = range(0, 900, 100)
    write_text(file, table, 2)
    forms = ["%d\t"] + ["%.6f\t"] * 13 + ["%.7f\t"] * 6
    assert file.getvalue().decode() == "".join("".join(forms) % tuple(row) + "\n" for row in table)


def test_the_authors_flags_text_archive_and_film_agree(clips, tmp_path):
    clip = next(clips.glob("down/*"))
    (tmp_path / "a.bb").write_text(
        "id boxes\r\n" + "".join(f"{n} 15 30 70.5 120 0.9\r\n\r\n" for n in range(24))
    )
    printed = actions(tmp_path, "extract", clip, "-S", 2, "-E", 21, "-L", 12, "-H", "a.bb")
    rows = np.loadtxt(io.StringIO(printed.stdout))
    options = {"first": 2, "last": 21, "length": 12, "boxes": tmp_path / "a.bb"}
    figureground.extract(clip, tmp_path / "a.npz", show=tmp_path / "a.mp4", **options)
    np.testing.assert_allclose(
        load_trajectories(tmp_path / "a.npz").table(160, 120, 2, 20), rows, atol=1e-3
    )
    assert rows.shape[1] == 430 and rows[:, 0].min() == 14 and rows[:, 0].max() <= 21
    assert np.shape(list(open_clip(tmp_path / "a.mp4"))) == (20, 120, 320, 3)
    (tmp_path / "a.bb").write_text("0\n1\n")
    with pytest.raises(InputError, match="too few"):
        figureground.extract(clip, tmp_path / "b.npz", **options)


def test_train_past_a_bad_clip_then_predict_a_timeline(clips, tmp_path):
    (tmp_path / "bad.mp4").write_text("junk")
    rows = [f"{path};{path.parent.name}" for path in clips.glob("*/*")]
    (tmp_path / "list.csv").write_text("\n".join(["Path;Label", *rows, "bad.mp4;DOWN"]))
    trained = actions(tmp_path, "train", "list.csv", "-o", "model.npz")
    assert (
        trained.returncode == 1
        and "bad.mp4" in trained.stderr
        and "2 classes from 6" in trained.stderr
    )

    first = sliding((2, 0), seed=7, count=30)
    write_clip(tmp_path / "long.mp4", first + first[-1:] * 60 + sliding((0, 1.5), seed=7, count=30))
    write_clip(tmp_path / "still.mp4", first[:1] * 20)
    timeline = figureground.predict_actions(tmp_path / "model.npz", tmp_path / "long.mp4", window=2)
    assert [timeline[at].label for at in (0, 2, 5)] == ["=right", None, "down"]
    assert [(one.start, one.end) for one in timeline] == [(at, at + 2) for at in range(0, 12, 2)]
    clip = open_clip(tmp_path / "long.mp4")
    assert figureground.predict_actions(tmp_path / "model.npz", clip, window="0:02") == timeline
    with pytest.raises(figureground.UsageError, match=r"ActionClassifier\.predict"):
        figureground.predict_actions(tmp_path / "model.npz", first)
    with pytest.raises(figureground.UsageError, match="not been trained"):
        figureground.predict_actions(ActionClassifier(), clip)
    still = json.loads(actions(tmp_path, "predict", "model.npz", "still.mp4", "--json").stdout)
    assert still["label"] is None and "nothing in it moves" in still["reason"]


def test_one_class_is_refused_before_any_extraction(clips, tmp_path):
    (tmp_path / "list.csv").write_text("path,label\nlist.csv,walk\n")
    with pytest.raises(InputError, match="fewer than two classes"):
        figureground.train_actions(tmp_path / "list.csv", tmp_path / "model.npz")


def test_evaluation_keeps_groups_apart(clips, tmp_path):
    for train, test in folds_of(labelled_clips(clips), clips):
        assert len({clip.group for clip in test}) == 1 and test[0].group not in [
            one.group for one in train
        ]
    scores = figureground.evaluate_actions(clips, plot=tmp_path / "confusion.png")
    assert (scores.folds, scores.mean_average_precision, scores.confusion) == (
        3,
        1,
        [[3, 0, 0], [0, 3, 0]],
    )
    crossed = [
        clip._replace(split=["train", "test"][clip.label == "down"])
        for clip in labelled_clips(clips)
    ]
    with pytest.raises(InputError, match="both train and test"):
        folds_of(crossed, clips)


@pytest.mark.parametrize(
    "files",
    [
        {
            "trainlist02.txt": "down/v_down_g00_c01.avi 1\r\n",
            "testlist02.txt": "down/v_down_g01_c01.avi\r\n\r\n",
        },
        {
            "down_test_split2.txt": "v_down_g00_c01.avi 1 \nv_down_g01_c01.avi 2 \n"
            "v_down_g02_c01.avi 0 \n"
        },
    ],
)
def test_official_splits_are_read(clips, tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    found = with_official_split(labelled_clips(clips), tmp_path, 2)
    assert [(clip.path.stem[7:10], clip.split) for clip in found] == [
        ("g00", "train"),
        ("g01", "test"),
    ]
    with pytest.raises(InputError, match="has no split 1"):
        with_official_split(labelled_clips(clips), tmp_path, 1)


def test_the_classifier_follows_scikit_learn_and_is_stored_whole(tmp_path):
    clips = [sliding(speed, seed=seed) for seed in range(3) for speed in MOVES.values()]
    model = clone(ActionClassifier(components=4)).fit(clips[:4], [3, 8, 3, 8])
    probes = [extract_trajectories(clip) for clip in clips[4:]]
    assert model.score(probes, [3, 8]) == 1
    model.save(tmp_path / "model.npz")
    np.testing.assert_array_equal(
        ActionClassifier.load(tmp_path / "model.npz").decision_function(probes),
        model.decision_function(probes),
    )
    with pytest.raises(InputError, match="too few"):
        model.predict([probes[0][:0]])


@pytest.mark.parametrize(("other", "label"), [((0, 2), "right"), ((-2, 0), "other")])
def test_a_class_is_learned_mirrored_unless_that_is_another_class(other, label):
    speeds = {"right": (2, 0), "up": (0, -2), "other": other}
    found = [
        extract_trajectories(sliding(speed, seed=seed), people=False)
        for speed in speeds.values()
        for seed in range(2)
    ]
    model = ActionClassifier().fit(found, np.repeat(list(speeds), 2))
    leftward = extract_trajectories(sliding((-2, 0), seed=5), people=False)
    assert model.predict([leftward])[0] == label
    assert model.decision_function([leftward]).max() > 0


def test_prediction_and_identification_do_not_import_scikit_learn():
    code = "import figureground as f, sys; f.predict_actions, f.identify; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "figureground.actions.fisher" in modules and "sklearn" not in modules


@pytest.mark.parametrize("rows", [np.ones((50, 30)), np.eye(12, 96)])
def test_a_vocabulary_can_be_fitted_to_few_or_equal_rows(rows):
    words = Vocabulary.fit(rows, 2, np.random.default_rng(0))
    assert np.isfinite(words.fisher_vector(words.statistics(rows))).all()


def test_a_fisher_vector_is_the_gradient_of_the_likelihood():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(5000, 6)) + rng.integers(0, 2, (5000, 1)) * 4
    words = Vocabulary.fit(rows, 3, rng)
    reduced = (rows[:4500] * 1.1 - words.centre) @ words.axes
    mixture = GaussianMixture(3, covariance_type="diag")
    mixture.weights_, mixture.means_, mixture.precisions_cholesky_ = (
        words.weights,
        words.means,
        words.variances**-0.5,
    )
    shares, apart = (
        mixture.predict_proba(reduced)[..., None],
        (reduced[:, None] - words.means) / np.sqrt(words.variances),
    )
    gradient = np.hstack([(shares * apart).sum(0), (shares * (apart**2 - 1)).sum(0) / 2**0.5])
    gradient = (gradient / np.sqrt(words.weights)[:, None]).ravel()
    wanted = np.sign(gradient) * np.sqrt(np.abs(gradient) / np.abs(gradient).sum())
    np.testing.assert_allclose(
        words.fisher_vector(words.statistics(rows[:4500] * 1.1)), wanted, atol=2e-3
    )
