import json
from html.parser import HTMLParser

import numpy as np
import pytest
from media import scene
from PIL import Image
from studies import write_lines
from support import assert_refused, read_rows

from facsline.engines import load_model
from facsline.realtime import analyze

COUNT = 48
SMILES = [n % 2 for n in range(COUNT)]
WRONG = (0, 7, 14, 21, 28, 35, 41, 46)
WEAK = [smile ^ (n in WRONG) for n, smile in enumerate(SMILES)]
TABLE = ["image,AU12", *(f"{n}.jpg,{label}" for n, label in enumerate(WEAK))]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Three people, at rest in the even photos and smiling in the odd ones."""
    folder = tmp_path_factory.mktemp("photos")
    for n, smile in enumerate(SMILES):
        name = f"{'abc'[n % 3]}-{'smile' if smile else 'neutral'}"
        picture = Image.fromarray(scene((name, 120, 120, 70 + n), size=(240, 240)))
        exif = Image.Exif()
        # Some are stored on their side, as a phone stores them.
        exif[0x0112] = 6 if n % 5 == 0 else 1
        picture.rotate(90 if n % 5 == 0 else 0).save(folder / f"{n}.jpg", exif=exif)
    return folder


@pytest.fixture
def clean(facsline, photos, tmp_path):
    def call(lines, *options, images=photos):
        weak = write_lines(tmp_path / "weak.csv", lines)
        return facsline("clean", images, "--labels", weak, "--out", "cleaned.csv", *options)

    return call


@pytest.fixture
def own_photos(photos, tmp_path):
    (tmp_path / "own").mkdir()
    for path in photos.iterdir():
        (tmp_path / "own" / path.name).symlink_to(path)
    return tmp_path / "own"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def column(rows, name):
    return [row[name] for row in rows]


def test_wrong_labels_are_put_right_and_the_report_shows_them(clean, tmp_path):
    done = clean(TABLE)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Changed 8 of 48" in done.stdout
    rows = read_rows(tmp_path / "cleaned.csv")
    assert list(rows[0]) == ["image", "AU12", "AU12_weak", "AU12_confidence", "status"]
    assert column(rows, "AU12") == list(map(str, SMILES))
    assert column(rows, "AU12_weak") == list(map(str, WEAK))
    assert set(column(rows, "status")) == {"ok"}
    assert all(0.5 < float(cell) <= 1 for cell in column(rows, "AU12_confidence"))

    page = Page(tmp_path / "cleaned.html")
    pictures = [attributes for tag, attributes in page.tags if tag == "img"]
    assert all(picture["src"].startswith("data:image/") for picture in pictures)
    kinds = [picture["alt"] for picture in pictures]
    assert kinds.count("Face") == 8 and "Mean face" in kinds
    assert "objective" in kinds[0] and any("embedding" in kind for kind in kinds)
    assert all(f"{n}.jpg" in page.text for n in WRONG)
    record = json.loads((tmp_path / "cleaned.csv.json").read_text())
    assert (record["version"], record["model"]["sha256"]) == (1, load_model().sha256)


def test_wscs_own_vote_can_decide(clean, tmp_path):
    assert clean(TABLE, "--method", "wsc").returncode == 0
    cleaned = column(read_rows(tmp_path / "cleaned.csv"), "AU12")
    assert np.mean(np.int64(cleaned) == SMILES) > np.mean(np.equal(WEAK, SMILES))


def test_a_photo_that_cannot_be_used_keeps_its_row_and_label(clean, own_photos, tmp_path):
    Image.fromarray(scene()).save(own_photos / "empty.png")
    two = scene(("a-smile", 150, 180, 120), ("b-neutral", 450, 180, 120))
    Image.fromarray(two).save(own_photos / "two.png")
    (own_photos / "broken.jpg").write_text("not a photo")
    (own_photos / "link.jpg").symlink_to("nowhere")
    extra = [
        "link.jpg,0",
        "empty.png,1",
        "two.png,0",
        "broken.jpg,1",
        "gone.jpg,1",
        "1.jpg,999",
        "2.jpg,",
    ]
    assert clean([*TABLE, *extra], images=own_photos).returncode == 0
    rows = read_rows(tmp_path / "cleaned.csv")[COUNT:]
    assert [f"{row['image']},{row['AU12']}" for row in rows] == extra
    assert column(rows, "status") == [
        "unreadable",
        "no_face",
        "several_faces",
        "unreadable",
        "missing",
        "ok",
        "ok",
    ]
    assert set(column(rows, "AU12_confidence")) == {""}


def test_a_spreadsheets_table_keeps_its_columns_and_its_words(clean, tmp_path):
    rows = [f"{n}.JPG;{'Yes' if label else 'No'};2,5;seen, twice" for n, label in enumerate(WEAK)]
    assert clean(["Smiles;;;", "", "File name;au 12;AU4;status", *rows, ";;;"]).returncode == 0
    cleaned = read_rows(tmp_path / "cleaned.csv")
    assert column(cleaned, "au 12") == ["Yes" if smile else "No" for smile in SMILES]
    first = cleaned[0]
    assert (first["File name"], first["AU4"], first["AU04_confidence"]) == ("0.JPG", "2.5", "")
    assert (first["status"], first["face_status"]) == ("seen, twice", "ok")


def test_emotionets_table(clean, tmp_path):
    rows = [f"'http://example.invalid/a/{n}.jpg',x,999,{label}" for n, label in enumerate(WEAK)]
    assert clean(["URL,URL orig, 'AU 1', 'AU 12'", *rows]).returncode == 0
    cleaned = read_rows(tmp_path / "cleaned.csv")
    assert column(cleaned, "'AU 12'") == list(map(str, SMILES))
    assert set(column(cleaned, "'AU 1'")) == {"999"} and "AU01_weak" not in cleaned[0]


def test_names_stay_text_in_the_table_and_the_page(clean, own_photos, tmp_path):
    name = "=1+1<script src=x>{{7}}.jpg"
    (own_photos / "0.jpg").rename(own_photos / name)
    lines = ["image,AU12,@note", f"{name},1,=cmd()", *(f"{line},-3" for line in TABLE[2:])]
    assert clean(lines, images=own_photos).returncode == 0
    first, second, *_ = read_rows(tmp_path / "cleaned.csv")
    assert (first["image"], first["'@note"], second["'@note"]) == (f"./{name}", "'=cmd()", "-3")
    page = Page(tmp_path / "cleaned.html")
    assert name in page.text and "script" not in dict(page.tags)


def test_with_no_labels_the_model_supplies_them(facsline, photos, tmp_path):
    done = facsline("clean", photos, "--au", 12, "--out", "cleaned.csv")
    assert "model-labelled" in done.stdout
    rows = read_rows(tmp_path / "cleaned.csv")
    assert len(rows) == COUNT
    for row in rows[:6]:
        (result,) = analyze(photos / row["image"])
        assert float(row["AU12_weak"]) == pytest.approx(result.faces[0].aus["AU12"], abs=0.52)


def test_what_cannot_be_cleaned_is_refused_and_nothing_is_lost(clean, facsline, photos, tmp_path):
    assert_refused(clean([*TABLE, "1.jpg,7"]), "weak.csv, row 50", "outside 0 to 5")
    assert_refused(clean(["name,smile", "1.jpg,1"]), "no tables of photos")
    assert_refused(clean(["image,AU12", "gone.jpg,1"]), "names no photo")
    assert_refused(clean(["image,AU12,AU12_weak", "1.jpg,1,0"]), "cleaned already")
    assert_refused(clean(TABLE, "--au", 4), "no labels for AU04")
    assert_refused(clean(TABLE, "--out", "weak.csv"), "would overwrite an input")
    assert_refused(clean(TABLE, "--out", "nowhere/a.csv"), "Cannot write")
    assert_refused(clean(TABLE, images="nowhere"), "is not a folder")
    assert_refused(facsline("clean", tmp_path, "--out", "a.csv"), "holds no photo")
    assert [path.name for path in tmp_path.iterdir()] == ["weak.csv"]


def smile_and_rest(photos, model):
    return [next(analyze(photos / f"{n}.jpg", model=model)).faces[0].aus["AU12"] for n in (1, 4)]


def test_cleaned_yes_no_photos_train_a_model_without_flattening_its_scale(
    clean, facsline, photos, tmp_path
):
    clean(TABLE)
    done = facsline(
        "train", "--au", 12, "--data", "cleaned.csv", "--out", "m", "--steps", 40, "--batch", 2
    )
    assert "48 photos, read as yes/no" in done.stdout and "No named subject" in done.stdout
    smile, rest = smile_and_rest(photos, tmp_path / "m")
    assert smile > max(smile_and_rest(photos, None)[0] - 0.7, 1.5) and rest < 0.5
    refused = facsline("train", "--au", 12, "--data", "cleaned.csv", "--from-scratch")
    assert_refused(refused, "only yes/no labels")


def test_photos_train_beside_video_and_a_subject_stays_on_one_side(
    facsline, own_photos, study, load, tmp_path
):
    rows = [f"{n}.jpg,{'abc'[n % 3]},{4 * smile}" for n, smile in enumerate(SMILES)]
    table = write_lines(own_photos / "labels.csv", ["image,subject,AU12", *rows])
    assert sorted(len(clip.labelled) for clip in load([table, study])) == [5, 5, 5, 16, 16, 16]
    done = facsline(
        "train", "--au", 12, "--data", own_photos, "--data", study, "--out", "m", "--steps", 4
    )
    assert "on 21 labels of 1 held-out subject" in done.stdout
    origin = load_model(tmp_path / "m" / "AU12.facsmodel").origin
    assert sorted(origin["subjects"] + origin["held_out"]) == ["A", "B", "C"]


@pytest.mark.parametrize(("noise", "least"), [(0, 0.97), (0.3, 0.9)])
def test_real_smiles(clean, shared_data, tmp_path, noise, least):
    london = shared_data / "london"
    people = (london / "clear-smiles.txt").read_text().split()
    names = [
        next(london.glob(f"{kind}/{p}*")).relative_to(london)
        for kind in ("neutral", "smiling")
        for p in people
    ]
    truth = np.repeat([0, 1], len(people))
    weak = truth ^ (np.random.default_rng(0).permutation(len(truth)) < noise * len(truth))
    clean(["image,AU12", *map("{},{}".format, names, weak, strict=True)], images=london)
    assert np.mean(np.int64(column(read_rows(tmp_path / "cleaned.csv"), "AU12")) == truth) >= least
