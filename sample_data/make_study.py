"""Write the generated cough study in study/. Run it from this folder."""

import numpy as np
import pandas as pd

import groupaudit

rng = np.random.default_rng(7)
rows = []
for household in range(120):
    phones = [f"phone-{household:03}{letter}" for letter in "ab"[: rng.integers(1, 3)]]
    for member in range(rng.integers(1, 4)):
        speaker, label = f"S{household:03}{member}", rng.choice(["healthy", "asthma", "copd"], p=[0.6, 0.25, 0.15])
        for day in np.sort(rng.choice(180, rng.integers(4, 22), replace=False)):
            date = np.datetime64("2025-01-01") + day
            rows.append((f"rec{len(rows):04}", speaker, rng.choice(phones), label, date, round(rng.uniform(2, 9), 1)))
recordings = pd.DataFrame(rows, columns=["recording", "speaker", "device", "label", "date", "seconds"])
recordings.to_csv("study/recordings.csv", index=False)

shuffled = rng.choice(["train", "val", "test"], len(recordings), p=[0.7, 0.15, 0.15])
recordings[["recording"]].assign(split=shuffled).to_csv("study/by_recording.csv", index=False)
groupaudit.split(
    "study/recordings.csv", sizes="train=0.7,val=0.15,test=0.15", output="study/manifest.parquet", force=True
)
