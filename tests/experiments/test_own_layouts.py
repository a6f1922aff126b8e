"""However a data set is laid out, each row lands in its part and class, or the run stops."""

import numpy as np
import pytest
from PIL import Image

from pconflearn.core.errors import UserError
from pconflearn.experiments.datasets.own_data import load, survey

CLASSES = {"cat": 0, "dog": 100}


def lay_out(root, *patterns):
    """Each pattern gets one picture of each class, whose grey tells both."""
    for place, pattern in enumerate(patterns):
        for name, grey in CLASSES.items():
            file = root / pattern.format(name) / f"{place}{name}.png"
            file.parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (2, 2), grey + place).save(file)
    return root


def greys(path):
    return {
        part: {name: rows[:, 0, 0, 0].tolist() for name, rows in classes.items()}
        for part, classes in load(path, 2).items()
    }


TWO_PARTS = {"train": {"cat": [0], "dog": [100]}, "test": {"cat": [1], "dog": [101]}}
THREE_PARTS = {"train": {"cat": [0, 2], "dog": [100, 102]}, "test": TWO_PARTS["test"]}


@pytest.mark.parametrize(
    "patterns",
    [
        ("Train/{}", "Test/{}"),
        ("TRAINING/{}", "testing/{}"),
        ("train/{}", "val/{}"),
        ("train2017/{}", "Valid/{}"),
        ("training_set/{}", "TestImages/{}"),
        ("seg_train/seg_train/{}", "seg_test/seg_test/{}"),
        ("archive/pets/train/{}", "archive/pets/validation/{}"),
        ("{}/train", "{}/Test"),
    ],
)
def test_two_parts_by_any_names_are_the_clean_layout(tmp_path, patterns):
    found = lay_out(tmp_path / "found", *patterns)
    assert greys(found) == TWO_PARTS
    assert survey(found, 2) == survey(lay_out(tmp_path / "clean", "train/{}", "test/{}"), 2)


@pytest.mark.parametrize(
    "patterns",
    [
        ("train/{}", "test/{}", "val/{}"),
        ("training/{}", "evaluation/{}", "Validation/{}"),
        ("{}/train", "{}/test", "{}/dev"),
    ],
)
def test_a_validation_part_beside_a_test_part_joins_training(tmp_path, patterns):
    assert greys(lay_out(tmp_path, *patterns)) == THREE_PARTS


@pytest.mark.parametrize(
    ("patterns", "classes"),
    [
        (("{}", "train"), ("cat", "dog", "train")),
        (("{}", "test_tube/a", "bullet_train/a"), ("bullet_train", "cat", "dog", "test_tube")),
        (("animal/{}", "vehicle/train", "vehicle/car"), ("animal", "vehicle")),
        (("Train/{}",), ("cat", "dog")),
    ],
)
def test_a_class_is_not_taken_for_a_part(tmp_path, patterns, classes):
    found = survey(lay_out(tmp_path, *patterns), 2)
    assert found.classes == classes
    assert sum(found.class_sizes + found.test_sizes) == 2 * len(patterns)


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (("train/{}", "test/{}", "extra/{}"), "extra is beside a training.*move it"),
        (("seg_train/{}", "seg_test/{}", "seg_pred"), "seg_pred is beside a training"),
        (("train/{}", "val/{}", "valid/{}"), "val and valid .* both its validation part"),
        (("val/{}", "test/{}"), "test and val but no training part"),
        (("{}", "test/{}"), "cat is beside a training"),
        (("{}", "Test"), "Test is named as a part.*rename it"),
        (("train", "test"), "test is named as a part"),
        (("train/{}", "test"), "test/1cat.png is in no class's folder"),
        (("train/{}", "test/{}", "train"), "train/2cat.png is in no class's folder"),
        (("{}", ""), "1cat.png is in no class's folder"),
        (("{}/train", "{}/test", "{}"), "2cat.png is beside a training"),
        (("train/{}", "test/{}", "val/{}s"), "class cats in only one"),
    ],
)
def test_a_layout_in_doubt_is_not_guessed(tmp_path, patterns, message):
    with pytest.raises(UserError, match=message):
        survey(lay_out(tmp_path, *patterns), 2)


def test_notes_are_passed_over_and_what_may_be_data_is_not(tmp_path):
    lay_out(tmp_path, "train/{}", "test/{}")
    (tmp_path / "empty").mkdir()
    for name in ("pets.zip", "train/_classes.csv", "train/cat/Thumbs.db", "test/dog/.DS_Store"):
        (tmp_path / name).touch()
    assert greys(tmp_path) == TWO_PARTS
    (tmp_path / "val").symlink_to("unmounted")
    with pytest.raises(UserError, match="val is a link to nothing"):
        survey(tmp_path, 2)
    (tmp_path / "val").unlink()
    (tmp_path / "train/cat/scan.dcm").touch()
    with pytest.raises(UserError, match=r"scan\.dcm is not a kind of picture"):
        survey(tmp_path, 2)


def test_an_empty_test_folder_is_not_made_up_for(tmp_path):
    (lay_out(tmp_path, "train/{}") / "Test").mkdir()
    with pytest.raises(UserError, match="Test has no pictures"):
        survey(tmp_path, 2)


def save_arrays(folder, *pairs):
    arrays = {}
    for place, (x, y) in enumerate(pair.split() for pair in pairs):
        arrays |= {x: np.c_[list(CLASSES.values())] + place, y: list(CLASSES)}
    np.savez(folder / "data.npz", **arrays)
    return folder / "data.npz"


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (("X_train y_train", "X_val y_val"), TWO_PARTS),
        (("trainX trainY", "test_x test_y"), TWO_PARTS),
        (("x_train y_train", "x_test y_test", "x_valid y_valid"), THREE_PARTS),
    ],
)
def test_a_files_parts_are_those_of_a_folder(tmp_path, pairs, expected):
    assert greys(save_arrays(tmp_path, *pairs)) == expected


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (("x y", "x_test y_test"), "needs x and y alone"),
        (("x y", "train_index test_index"), "train_index, which nothing would use"),
        (("trainX trainY", "x_names test_ids"), "x_names, which nothing would use"),
        (("x_train y_train", "x_test y_test", "x_val labels"), "a like pair for each other part"),
        (("x y", "X Y"), "both x and X"),
    ],
)
def test_no_array_of_rows_goes_unread(tmp_path, pairs, message):
    with pytest.raises(UserError, match=message):
        survey(save_arrays(tmp_path, *pairs), 2)
