import numpy as np
import pytest
from media import portrait, scene
from PIL import Image
from support import all_aus, curve

from facsline.facs import InputError
from facsline.realtime import Status

SMILE = portrait("a-smile")


@pytest.mark.parametrize("name", ["a.png", "A.JPG", "a.webp", "a.bmp", "a.tif", "é顔.jpeg"])
def test_a_still_needs_no_second_frame(tmp_path, read, name):
    Image.fromarray(SMILE).save(tmp_path / name)
    (result,) = read(tmp_path / name)
    assert (result.frame, result.time_s) == (0, 0)
    assert [face.status for face in result.faces] == [Status.OK]
    assert result.faces[0].aus["AU12"] > 2


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, -1)])
def test_exif_rotation_is_applied(tmp_path, read, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(SMILE, turns)).save(tmp_path / "a.png", exif=exif)
    assert read(tmp_path / "a.png")[0].faces == read(SMILE)[0].faces


@pytest.mark.parametrize("mode", ["L", "RGBA", "CMYK", "I;16"])
def test_any_colour_mode_reads_alike(tmp_path, read, mode):
    image = Image.fromarray(SMILE)
    deep = Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257)
    (deep if mode == "I;16" else image.convert(mode)).save(tmp_path / "a.tiff")
    assert all_aus(read(tmp_path / "a.tiff")) == pytest.approx(all_aus(read(SMILE)), abs=0.35)


def test_a_face_that_fills_the_picture_is_found(read):
    assert len(read(SMILE[85:245, 70:220])[0].faces) == 1


def test_a_face_in_a_large_photo_is_found_once(read):
    (result,) = read(
        scene(("a-smile", 1500, 1400, 900), ("b-smile", 3300, 500, 90), size=(4000, 3000))
    )
    assert [face.status for face in result.faces] == [Status.OK] * 2


def test_a_cut_off_picture_is_refused(tmp_path, read):
    Image.fromarray(SMILE).save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path / "a.jpg")


@pytest.mark.parametrize("size", [(16_385, 8), (16_000, 16_000)])
def test_a_picture_over_the_limit_is_refused(tmp_path, read, size):
    Image.new("1", size).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path / "a.png")


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 900, 3), (33, 17)])
def test_a_tiny_picture_has_no_face(read, shape):
    assert read(np.zeros(shape, np.uint8))[0].faces == ()


def test_arrays_are_timed_by_fps_or_by_their_own_times(read):
    assert [r.time_s for r in read(np.stack([SMILE] * 3), fps=10)] == pytest.approx([0, 0.1, 0.2])
    assert [r.time_s for r in read([(7, SMILE), (7.5, SMILE)])] == [0, 0.5]


def test_a_reused_buffer_is_copied(read):
    def frames():
        buffer = np.empty_like(SMILE)
        for name in ["a-neutral", "a-smile"] * 4:
            buffer[:] = portrait(name)
            yield buffer

    assert (curve(read(frames()), "AU12") > 1.5).tolist() == [False, True] * 4


@pytest.mark.parametrize("bad", [SMILE / 255, SMILE.transpose(2, 0, 1), SMILE[:0], None])
def test_an_array_of_the_wrong_kind_is_refused(read, bad):
    with pytest.raises(InputError, match=r"Frame 1 .* uint8"):
        read([SMILE, bad])
