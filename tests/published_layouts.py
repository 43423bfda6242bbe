"""Small imitations of the ways in which splits are published. Each function gives the text of every file.

Unless it says otherwise, 24 people have 4 rows each, the last 6 people are held out, and so is one row of person 1.
"""

import json
from typing import NamedTuple


class Row(NamedTuple):
    number: int
    person: int
    take: int

    @property
    def side(self):
        return "test" if self.person > 18 or (self.person, self.take) == (1, 4) else "train"

    @property
    def opaque(self):
        """An id that says nothing of the person."""
        return f"x{self.number * 7919 % 10007:05d}"


ROWS = [Row(4 * (person - 1) + take, person, take) for person in range(1, 25) for take in range(1, 5)]


def lines(spell, side=None, header=None):
    body = [spell(row) for row in ROWS if side in (None, row.side)]
    return "\n".join([header, *body] if header else body)


def by_side(path, spell, header=None, names=("train", "test")):
    sides = zip(names, ("train", "test"), strict=True)
    return {path.format(name): lines(spell, side, header) for name, side in sides}


def people_table():
    return lines(lambda row: f"{row.opaque},P{row.person:03d},{row.take % 2}", header="image_id,patient_id,label")


def paths_with_labels():
    return by_side("{}.txt", lambda row: f"images/m{row.person:03d}/{row.opaque}.jpg {row.take % 2}")


def labels_in_training_only():
    return {
        "trainlist01.txt": lines(lambda row: f"clips/g{row.person:02d}_c{row.take}.avi {row.take}", "train"),
        "testlist01.txt": lines(lambda row: f"clips/g{row.person:02d}_c{row.take}.avi", "test"),
        "classInd.txt": "1 walk\n2 run\n3 jump\n4 sit",
    }


def speech_data_folders():
    names = ("train_clean_100", "test_other")
    return {
        **by_side("data/{}/utt2spk", lambda row: f"{row.opaque} {row.person}", names=names),
        **by_side("data/{}/wav.scp", lambda row: f"{row.opaque} /audio/{row.opaque}.wav", names=names),
        **by_side("data/{}/text", lambda row: f"{row.opaque} so{' it goes' * row.take}", names=names),
    }


def audio_tree():
    files = {}
    for row in ROWS:
        folder = f"{row.side}-clean/{row.person + 100}/{row.person * 10 + row.take % 2}"
        files[f"{folder}/{row.person + 100}-{row.take % 2}-000{row.take}.flac"] = row.opaque
        files[f"{folder}/{row.person + 100}.trans.txt"] = f"{row.opaque} some words that were said"
    return files


def images_with_sidecars():
    files = {"data.yaml": "train: images/train\nval: images/val\nnames: [cat, dog]"}
    for row in ROWS:
        side = row.side.replace("test", "val")
        files[f"images/{side}/vid{row.person:02d}_{row.take}.jpg"] = row.opaque
        files[f"labels/{side}/vid{row.person:02d}_{row.take}.txt"] = "0 0.5 0.5 0.1 0.2"
    return files


def images_with_masks():
    return {
        f"{row.side}/{kind}/case{row.person:02d}_{row.take}.png": row.opaque + kind
        for row in ROWS
        for kind in ("images", "masks")
    }


def annotation_documents():
    files = {}
    for side in ("train", "test"):
        own = [row for row in ROWS if row.side == side]
        images = [{"id": row.number, "file_name": f"s{row.person:02d}_{row.take}.jpg"} for row in own]
        files[f"annotations/instances_{side}2020.json"] = json.dumps({"images": images, "annotations": []})
    return files


def numbered_partition_with_identities():
    return {
        "list_eval_partition.txt": lines(lambda row: f"{row.number:06d}.jpg {2 if row.side == 'test' else 0}"),
        "identity_faces.txt": lines(lambda row: f"{row.number:06d}.jpg {row.person * 13}"),
    }


def flags_beside_numbered_images():
    return {
        "train_test_split.txt": lines(lambda row: f"{row.number} {int(row.side == 'train')}"),
        "images.txt": lines(lambda row: f"{row.number} bird{row.person:02d}/{row.opaque}.jpg"),
    }


def ratings():
    names = ("base", "test")
    spell = lambda row: f"{row.person}\t{row.number * 7 % 50}\t{row.take}\t8800{row.number:05d}"  # noqa: E731
    return {**by_side("u1.{}", spell, names=names), "u.data": lines(spell)}


def query_and_gallery():
    files = {}
    for row in ROWS:
        folder = "bounding_box_train"
        if row.side == "test":
            folder = "query" if row.take == 1 else "bounding_box_test"
        files[f"{folder}/{row.person:04d}_c{row.take}s1_{row.number:06d}.jpg"] = row.opaque
    return files


def trial_lists():
    def spell(row):
        return f"1 id{row.person:03d}/a/{row.take}.wav id{row.person:03d}/a/{row.take % 4 + 1}.wav"

    return by_side("veri_{}.txt", spell)


def lists_with_extensions():
    return {
        **by_side("splits/{}Set.txt", lambda row: f"scans/{row.opaque}.png"),
        "splits/all.txt": lines(lambda row: f"scans/{row.opaque}.png"),
        "meta/info.csv": people_table(),
        "README.md": "# Scans",
    }


def table_with_the_extensions():
    table = lines(lambda row: f"a/{row.opaque}.nii.gz;P{row.person:03d}", header="file;subject")
    return {**by_side("{}.lst", lambda row: row.opaque), "subjects.csv": table}


def saved_positions():
    return {**by_side("{}_idx.txt", lambda row: str(row.number - 1)), "table.csv": people_table()}


def only_the_test_rows():
    return {"test_list.txt": lines(lambda row: row.opaque, "test"), "table.csv": people_table()}


def frames_of_listed_videos():
    videos = "\n".join(f"v{person * 37},S{person},x" for person in range(1, 25))
    frames = by_side("{}.txt", lambda row: f"v{row.person * 37}_{row.take:04d}")
    return {**frames, "videos.csv": f"video,subject,note\n{videos}"}


def sides_in_a_column():
    return {"all.csv": lines(lambda row: f"{row.opaque},w{row.person:02d},{row.side}Set", header="item,wearer,usage")}


def flag_in_a_column():
    return {"all.csv": lines(lambda row: f"{row.person},{row.side == 'test'}", header="user,is_valid")}


def sides_in_the_paths():
    return {"all.csv": lines(lambda row: f"d/{row.side}/sub-{row.person}/{row.opaque}.png,1", header="path,label")}


def one_file_for_each_column():
    return {
        **by_side("{0}/X_{0}.txt", lambda row: f"0.{row.number} -0.{row.take}5 1.5e-3"),
        **by_side("{0}/y_{0}.txt", lambda row: str(row.take)),
        **by_side("{0}/subject_{0}.txt", lambda row: str(row.person)),
    }


def shards():
    files = {}
    for row in ROWS:
        path = f"data/{row.side}-0000{row.take}-of-00004.csv"
        files[path] = files.get(path, "id,speaker") + f"\n{row.opaque},s{row.person}"
    return files


def a_union_of_train_and_val():
    spell = lambda row: f"p{row.person:02d}_{row.take}"  # noqa: E731
    return {**by_side("Main/{}.txt", spell, names=("train", "val")), "Main/trainval.txt": lines(spell)}


def headings_in_plain_text():
    return by_side("{}.txt", lambda row: f"{row.opaque}.jpg {row.person}", header="img_name pid")


LAYOUTS = [
    paths_with_labels,
    labels_in_training_only,
    speech_data_folders,
    audio_tree,
    images_with_sidecars,
    images_with_masks,
    annotation_documents,
    numbered_partition_with_identities,
    flags_beside_numbered_images,
    ratings,
    query_and_gallery,
    trial_lists,
    lists_with_extensions,
    table_with_the_extensions,
    saved_positions,
    only_the_test_rows,
    frames_of_listed_videos,
    sides_in_a_column,
    flag_in_a_column,
    sides_in_the_paths,
    one_file_for_each_column,
    shards,
    a_union_of_train_and_val,
    headings_in_plain_text,
]
