import numpy as np
import pytest
from PIL import Image
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from samplesift import (
    DirectionalFeatures,
    GradientFeatures,
    InputError,
    MQDFClassifier,
    TemplateClassifier,
)
from tests.made import LABELS, glyphs, scan

IMAGES = np.array([scan(glyph) for glyph in glyphs(12, 4).reshape(-1, 64, 64)])
NAMES = list(LABELS) * 12


@parametrize_with_checks([TemplateClassifier(), TemplateClassifier(refined=True), MQDFClassifier()])
def test_scikit_learn_accepts_the_classifiers(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "steps", [(DirectionalFeatures, TemplateClassifier), (GradientFeatures, MQDFClassifier)]
)
def test_images_go_through_a_pipeline_and_a_grid_search(steps):
    pipeline = make_pipeline(*(step() for step in steps))
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__candidates": [2, 4]}, cv=3)
    assert search.fit(IMAGES, NAMES).best_score_ > 0.9


@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda images: images / 255,
        lambda images: images.astype(float),
        lambda images: images > 0,
        lambda images: images // 255,
        lambda images: images.astype(np.uint16) * 257,
        lambda images: images / 127.5 - 1,
        lambda images: np.stack([images] * 3, axis=-1),
        lambda images: [Image.fromarray(image).convert("RGB") for image in images],
    ],
)
def test_every_form_of_an_image_gives_the_same_features(form):
    features = DirectionalFeatures().transform
    assert np.array_equal(features(form(IMAGES[:4])), features(IMAGES[:4]))


def test_python_and_the_command_line_agree(project):
    project.use_scans().run("train")
    order = np.argsort(NAMES[:36], kind="stable")
    features = DirectionalFeatures().transform(IMAGES[order])
    assert np.array_equal(features[:, 100:], np.load(project.out / "extract/train/fine.npy"))
    model = TemplateClassifier().fit(features, np.array(NAMES)[order])
    assert np.array_equal(
        model.classifier_.model.means, np.load(project.out / "train/model.npz")["model.means"]
    )


def test_distorted_copies_feed_mqdf():
    features = GradientFeatures(grid=4)
    vectors, copies = features.transform(IMAGES), features.distorted(IMAGES, 2)
    assert copies.shape == (48, 2, 128) and not np.array_equal(copies[:, 0], copies[:, 1])
    assert MQDFClassifier().fit(vectors, NAMES, distorted=copies).score(vectors, NAMES) == 1


def test_a_blank_image_is_announced():
    with pytest.warns(UserWarning, match=r"X\[1\]"):
        DirectionalFeatures().transform([IMAGES[0], np.zeros((5, 5))])


def test_flat_rows_and_mistyped_names_get_advice():
    with pytest.raises(InputError, match="reshape"):
        GradientFeatures().transform(IMAGES.reshape(48, -1))
    with pytest.raises(InputError, match="Did you mean 'city-block'"):
        TemplateClassifier(distance="cityblock").fit([[0], [1]], [0, 1])
