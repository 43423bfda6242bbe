"""Write `from_a_colleague/`: made-up skin photographs that were split by lesion, so that patients leak."""

import random
from pathlib import Path

FOLDER = Path(__file__).parent / "from_a_colleague"
PATIENTS = 120
CLASSES = ["benign", "malignant"]
SHARES = {"train": 0.7, "val": 0.1, "test": 0.2}


def write(name, lines):
    path = FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main():
    rng = random.Random(0)
    image_numbers = iter(rng.sample(range(10_000, 100_000), 2000))
    patient_of_lesion = [patient for patient in range(1, PATIENTS + 1) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
    metadata = []
    listed = {side: [] for side in SHARES}
    for lesion, patient in enumerate(patient_of_lesion, start=1):
        (side,) = rng.choices(list(SHARES), list(SHARES.values()))
        diagnosis = rng.choice(CLASSES)
        for _ in range(rng.randint(1, 4)):
            image = f"IMG{next(image_numbers)}"
            metadata.append(f"{image},L{lesion:04d},P{patient:03d},{diagnosis}")
            listed[side].append(f"{image}.jpg")

    write("metadata.csv", ["image_id,lesion_id,patient_id,diagnosis", *sorted(metadata)])
    for side, names in listed.items():
        write(f"{side}.txt", sorted(names))
    write("trainval.txt", sorted(listed["train"] + listed["val"]))
    write("classes.txt", CLASSES)
    write("README.md", ["Skin photographs, split 70/10/20. The images are on the shared drive."])


if __name__ == "__main__":
    main()
