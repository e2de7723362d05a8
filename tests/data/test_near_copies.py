import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.fft import dctn
from scipy.spatial.distance import cdist

from samplesift.data.near_copies import joined, near_copies, signature_distances, signatures_of
from samplesift.data.neighbour_search import nearest_others
from samplesift.data.samples import Scans
from samplesift.data.splits import connected
from samplesift.kernels import threads
from tests.made import glyphs, scan


def saved_again(image, scale=1.0, quality=70):
    size = [round(side * scale) for side in image.shape[::-1]]
    Image.fromarray(image).resize(size).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.array(Image.open(file))


def first_copies_of(images):
    return near_copies(signatures_of(Scans.of(list(images))))


@pytest.fixture(scope="module")
def scans():
    return [scan(glyph) for glyph in glyphs(40, 8).reshape(-1, 64, 64)]


@given(st.integers(2, 70), st.integers(2, 70))
def test_a_signature_is_the_emphasised_cosine_transform(height, width):
    image = np.random.default_rng(height).integers(256, size=(height, width), dtype=np.uint8)
    waves = np.pad(dctn(image.astype(float), norm="ortho"), (0, 16))[:16, :16]
    waves = (waves * np.hypot(*np.mgrid[:16, :16])).ravel()
    signature = signatures_of(Scans.of([image]))[0]
    assert np.abs(signature[1:] - 128.0 - 127 * waves[1:] / np.abs(waves).max()).max() < 0.6


def test_the_distance_is_that_of_unit_vectors_less_a_blur(scans):
    signatures = signatures_of(Scans.of(scans[:2]))
    frequency = np.hypot(*np.mgrid[:16, :16]).ravel()[1:]
    side = 2 ** (signatures[0, 0] / 8)
    a, b = (signatures[:, 1:] - 128.0) * np.exp(-((frequency / (0.42 * side)) ** 2))
    a, b = a / np.linalg.norm(a), b / np.linalg.norm(b)
    unexplained = np.linalg.lstsq(np.c_[a + b, (a + b) * frequency**2], a - b)[1]
    found = signature_distances(signatures, np.array([0]), np.array([1]))
    assert found == pytest.approx(np.sqrt(unexplained), rel=1e-3)


@pytest.mark.parametrize(("scale", "quality"), [(1, 40), (0.5, 70), (1.7, 60)])
def test_images_resized_and_saved_again_are_matched_and_no_others(scans, scale, quality):
    copies = [saved_again(image, scale, quality) for image in scans[:60]]
    assert first_copies_of(scans + copies).tolist() == [*range(len(scans)), *range(60)]


def test_many_copies_of_one_image_all_lead_to_it(scans):
    copies = [saved_again(scans[5], 1, quality) for quality in range(60, 95)]
    assert set(first_copies_of(scans + copies)[len(scans) :]) == {5}


def test_one_image_or_blank_ones_do_no_harm(scans):
    blank = np.full_like(scans[0], 255)
    assert first_copies_of(scans[:1]).tolist() == [0]
    assert first_copies_of([blank, scans[0], blank]).tolist() == [0, 1, 0]


def test_real_ones_are_not_taken_for_copies_but_their_copies_are(real_data):
    def read(name, offset):
        return np.frombuffer(gzip.decompress((real_data / name).read_bytes()), "u1", offset=offset)

    images = read("mnist/train-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    ones = images[read("mnist/train-labels-idx1-ubyte.gz", 8) == 1]
    first = first_copies_of([*ones, *(saved_again(image, 0.8) for image in ones[:200])])
    assert np.mean(first[: len(ones)] != np.arange(len(ones))) < 0.005
    assert np.mean(first[len(ones) :] == first[:200]) > 0.95


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=1))
def test_joined_pairs_lead_to_the_first_of_their_component(pairs):
    ends = np.r_[np.arange(12), np.ravel(pairs)]
    links = np.r_[np.arange(12), 12 + np.arange(len(pairs)).repeat(2)]
    components = connected(ends, links)[:12]
    expected = (components[:, None] == components).argmax(axis=1)
    assert np.array_equal(joined(np.arange(12), np.array(pairs)), expected)


@given(st.integers(1, 128), st.integers(1, 70))
def test_neighbours_within_one_leaf_are_exact(samples, width):
    points = np.random.default_rng(samples).normal(size=(samples, width))
    expected = np.pad(cdist(points, points), [(0, 0), (0, 5)], constant_values=np.inf)
    assert np.allclose(nearest_others(points, 5).distances, np.sort(expected)[:, 1:6], 1e-4, 1e-5)


def test_the_forest_finds_most_neighbours_whatever_the_threads(rng):
    points = rng.normal(size=(3000, 6))
    found = nearest_others(points, 5)
    with threads.limit(3):
        assert np.array_equal(nearest_others(points, 5).positions, found.positions)
    assert np.mean(found.positions == np.argsort(cdist(points, points))[:, 1:6]) > 0.95


def test_a_crowd_of_equal_points_is_still_divided():
    found = nearest_others(np.ones((5000, 3)), 4)
    assert not found.distances.any()
    assert (found.positions != np.arange(5000)[:, None]).all()
