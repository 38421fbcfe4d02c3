"""The crops that training reads, and how it varies them."""

import os

import numpy as np
import pytest
import torch
from media import scene, write_video
from studies import smiling
from support import all_aus

from facsline.engines import CropSpec, ModelRunner, load_model
from facsline.facs import OutputError
from facsline.train.augment import reframe, vary_light, vary_scale
from facsline.train.data import CropCache
from facsline.train.data.labels import Clip


def cut(video, cache):
    (crops,) = CropCache(CropSpec(), cache).load([Clip(video, "A")]).values()
    return crops


def test_training_sees_the_crops_that_the_pipeline_reads(clip, read, crop_cache):
    crops, results = cut(clip, crop_cache), read(clip)
    readings = ModelRunner(load_model()).infer(crops.read_as_served(range(30))).clip(0, 5)
    assert readings == pytest.approx(all_aus(results), abs=0.02)
    assert crops.times_s.tolist() == [result.time_s for result in results]


def test_crops_are_kept_until_the_video_or_the_cache_changes(tmp_path):
    video, cache = write_video(tmp_path / "v.mp4", smiling("a")), tmp_path / "cache"
    first = cut(video, cache)
    pixels, inode = first.read(range(40)), first.file.stat().st_ino
    assert cache.stat().st_mode & 0o077 == 0
    assert cut(video, cache).file.stat().st_ino == inode
    os.truncate(first.file, 1000)
    assert np.array_equal(cut(video, cache).read(range(40)), pixels)
    write_video(video, smiling("b"))
    assert not np.array_equal(cut(video, cache).read(range(40)), pixels)


def test_a_cache_that_cannot_be_written_is_explained(clip):
    with pytest.raises(OutputError, match="--cache"):
        cut(clip, clip / "cache")


def test_only_the_subjects_face_is_kept(tmp_path, crop_cache):
    subject, behind, peer = (
        ("a-neutral", 150, 180, 130),
        ("b-smile", 520, 90, 66),
        ("c-smile", 350, 200, 120),
    )
    pictures = [scene(subject, behind)] * 30 + [scene(behind)] * 10
    usable = cut(write_video(tmp_path / "behind.mp4", pictures), crop_cache).usable
    assert usable.tolist() == [True] * 30 + [False] * 10
    pair = write_video(tmp_path / "pair.mp4", [scene(subject, peer)] * 10)
    assert not cut(pair, crop_cache).usable.any()


def test_reframing_moves_a_crop_by_what_it_is_told():
    wide = np.random.default_rng(0).integers(0, 256, (1, 80, 80), np.uint8)
    for frame, expected in [
        ([0, 0, 1, 0, 0, 0], wide[:, 8:72, 8:72]),
        ([2 / 64, -3 / 64, 1, 0, 0, 0], wide[:, 5:69, 10:74]),
        ([0, 0, 1, np.pi / 2, 0, 0], np.rot90(wide[:, 8:72, 8:72], 1, (1, 2))),
        ([0, 0, 1, 0, -2, 0], wide[:, 71:7:-1, 8:72]),
    ]:
        assert np.array_equal(reframe(wide, np.array([frame]), 64), expected)


def test_the_papers_zoom_runs_from_90_to_110_percent():
    ramp = np.tile(3 * np.arange(80, dtype=np.uint8), (500, 80, 1))
    crops = reframe(ramp, vary_scale(500, np.random.default_rng(0)), 64)
    sizes = 3 / np.polyfit(range(64), crops[:, 0].T, 1)[0]
    assert (sizes.min(), sizes.max()) == pytest.approx((0.9, 1.1), abs=0.005)


def test_varied_light_leaves_the_same_face_mirrored_half_the_time(clip, crop_cache):
    crop = cut(clip, crop_cache).read_as_served([0])
    crop[..., :8] = 0
    varied = vary_light(crop.repeat(200, axis=0), np.random.default_rng(0), torch.device("cpu"))
    likeness = np.corrcoef([crop.ravel(), crop[..., ::-1].ravel(), *varied.flatten(1)])[:2, 2:]
    assert likeness.max(axis=0).min() > 0.7
    assert likeness.argmax(axis=0).mean() == pytest.approx(0.5, abs=0.1)
