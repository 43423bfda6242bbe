"""Train one small model on generated wearable data under three splits, and score the ladder. Needs scikit-learn."""

import contextlib
import tempfile

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import groupaudit

# 10 sites, 4 users a site, 5 sessions a user and 30 windows a session. Each site and each user performs the four
# activities in a way of their own, which a model can learn but cannot carry over to strangers.
rng = np.random.default_rng(0)
session = np.repeat(np.arange(200), 30)
user, site, activity = session // 5, session // 20, rng.integers(4, size=len(session))
features = (
    rng.normal(size=(4, 8))[activity] * 0.7
    + rng.normal(size=(10, 4, 8))[site, activity] * 0.7
    + rng.normal(size=(40, 4, 8))[user, activity] * 0.7
    + rng.normal(size=(len(session), 8)) * 0.8
)
table = pd.DataFrame({"session": session, "user": user, "site": site, "label": activity})

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    files = []
    for key in ("session", "user", "site"):
        fold = groupaudit.split(table, key=key, folds=5).side
        guess = cross_val_predict(KNeighborsClassifier(15), features, activity, cv=PredefinedSplit(fold))
        files.append(f"new_{key}s.csv")
        table.assign(fold=fold, guess=guess).to_csv(files[-1], index=False)
    print(groupaudit.score(files, key="user", prediction="guess"))
